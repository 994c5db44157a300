"""A compartment's month in figures: as a tab, and as a sheet to hand to the client."""

from functools import partial

from bulkhead.gateway.base.charts import Chart, chart
from bulkhead.gateway.contracts.figures import Measured, Month, counted_since
from bulkhead.gateway.contracts.pages import Link, Missing, OpenCompartment, Tab, View, Visit
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.features.installed import FEATURES

_FIGURES = sorted(
    (figure for feature in FEATURES for figure in feature.figures), key=lambda each: each.position
)


def _report(template: str, visit: Visit, opened: OpenCompartment) -> View:
    today, since = now().date(), counted_since(opened)
    months = [Month.of(since)]
    while months[-1] < Month.of(today):
        months.append(months[-1].next)
    wanted = visit.parameter("month") or str(months[-1])
    month = next((each for each in months if str(each) == wanted), None)
    if month is None:
        raise Missing
    figures = {figure.label: figure.measure(opened, month) for figure in _FIGURES}
    return View(
        template,
        month=month,
        months=months,
        first_day=max(since, month.days[0]),
        last_day=min(today, month.days[-1]),
        is_under_way=month == months[-1],
        figures=figures,
        charts={label: plot for label, each in figures.items() if (plot := _plot(each, month))},
    )


def _plot(figure: Measured, month: Month) -> Chart | None:
    by_day = figure.by_day or {}
    if not any(by_day.values()):
        return None
    return chart({f"{day.day} {day:%b}": by_day.get(day, 0) for day in month.days}, figure.write)


TABS = (
    Tab("/report", partial(_report, "compartment/report.html"), link=Link("Report", 90)),
    Tab("/report/sheet", partial(_report, "compartment/report_sheet.html")),
)
