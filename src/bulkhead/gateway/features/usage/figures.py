"""Spend in a monthly report."""

from sqlalchemy import func

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.charts import in_dollars
from bulkhead.gateway.contracts.figures import Figure, Measured, Month
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.db.tables.spend import spend
from bulkhead.gateway.services.spend.amounts import dollars
from bulkhead.gateway.services.spend.queries import Amount, Spend


def _measure(opened: OpenCompartment, month: Month) -> Measured:
    total = sum((each.amount for each in Spend(opened.store).of_month(str(month))), Amount())
    tokens = counted(total.tokens, "token")
    if total.unpriced_tokens and not total.micros:
        return Measured(None, f"{tokens}, with no known price")
    if total.unpriced_tokens:
        tokens += f", of which {total.unpriced_tokens:,} have no known price"
    of_month = spend.c.month == str(month)
    by_day = month.total(opened.store, spend.c.made_at, func.sum(spend.c.micros), of_month)
    return Measured(dollars(total.micros), tokens, by_day, in_dollars)


FIGURES = (Figure("Spend", 50, _measure),)
