"""Spend over time, the caps, and who spent most. A space admin gets their compartments' alone."""

from datetime import date, timedelta

from bulkhead.gateway.base.charts import Chart, chart, in_dollars, shortened
from bulkhead.gateway.contracts.pages import (
    Link,
    OpenCompartment,
    Page,
    View,
    Visit,
    overview_panel,
)
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.services.spend.history import Spending
from bulkhead.gateway.services.spend.queries import (
    COMPARTMENT,
    PERSON,
    TENANT,
    Amount,
    Budgets,
    subject,
    this_month,
)

_SPANS = {"30d": "30 days", "90d": "90 days", "12m": "12 months"}
_SPENDERS = 15


def show(visit: Visit) -> View:
    viewer, today = visit.viewer, now().date()
    span = visit.parameter("span") if visit.parameter("span") in _SPANS else "30d"
    periods, month = _periods(span, today), f"{today:%Y-%m}"

    store, space = visit.store, viewer.confined_to
    found = Spending(store).over_time(space, min(periods))
    amounts = {label: found.get(period, Amount()) for period, label in periods.items()}
    total = sum(amounts.values(), Amount())
    unit = visit.parameter("unit") or ("dollars" if total.micros else "tokens")
    days = Spending(store).over_time(space, f"{month}-01")
    biggest = Spending(store).biggest(space, month, _SPENDERS)
    compartments = store.compartments.by_id(biggest)
    caps = Budgets(store).caps([subject(COMPARTMENT, each) for each in biggest])
    general = [TENANT, COMPARTMENT, PERSON] if viewer.is_tenant_admin else [COMPARTMENT]
    of_month = sum(days.values(), Amount())
    personal = Spending(store).personal(month) if viewer.is_tenant_admin else Amount()
    return View(
        "usage/spend.html",
        spans=_SPANS,
        span=span,
        in_tokens=unit == "tokens",
        amounts=amounts,
        chart=_chart(amounts, in_tokens=unit == "tokens"),
        total=total,
        today=days.get(today.isoformat(), Amount()),
        month=of_month,
        personal=personal,
        rest=of_month - sum(biggest.values(), personal),
        lists_all=len(biggest) < _SPENDERS,
        spenders=[
            (compartments[each], amount, caps.get(subject(COMPARTMENT, each)))
            for each, amount in biggest.items()
        ],
        caps=Budgets(store).caps(general),
    )


def _chart(amounts: dict[str, Amount], *, in_tokens: bool) -> Chart:
    if in_tokens:
        return chart({label: each.tokens for label, each in amounts.items()}, shortened)
    return chart({label: each.micros for label, each in amounts.items()}, in_dollars)


def _periods(span: str, today: date) -> dict[str, str]:
    """Each day or month as the store writes it, with its label. The oldest comes first."""
    back = reversed(range(int(span[:-1])))
    if span.endswith("d"):
        days = [today - timedelta(days=number) for number in back]
        return {day.isoformat(): f"{day.day} {day:%b}" for day in days}
    years_and_months = [divmod(today.year * 12 + today.month - 1 - number, 12) for number in back]
    firsts = [date(year, month + 1, 1) for year, month in years_and_months]
    return {f"{first:%Y-%m}": f"{first:%b %Y}" for first in firsts}


def tile(opened: OpenCompartment) -> View:
    budgets, spender = Budgets(opened.tenant), subject(COMPARTMENT, opened.compartment.id)
    return View(
        "usage/tile.html",
        spent=budgets.totals(this_month(), [spender]).get(spender, Amount()),
        cap=budgets.caps([spender]).get(spender),
    )


PAGES = (Page("/spend", show, link=Link("Spend", 90)),)
PANELS = (overview_panel("overview-tiles", 20, tile),)
