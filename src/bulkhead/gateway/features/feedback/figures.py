"""Ratings in a monthly report."""

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.figures import Figure, Measured, Month
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.features.feedback.tables import ratings


def _measure(opened: OpenCompartment, month: Month) -> Measured:
    given = sum(month.count(opened.store, ratings.c.made_at).values())
    good = sum(month.count(opened.store, ratings.c.made_at, ratings.c.is_good).values())
    if not given:
        return Measured(None, "No answer was rated")
    return Measured.share(good, given, f"{good:,} of {counted(given, 'rating')}")


FIGURES = (Figure("Rated as good", 40, _measure),)
