"""A report as one HTML file, which loads nothing and runs nothing."""

from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from bulkhead.adapters.wording import counted
from bulkhead.gateway.verify.canaries import in_every_compartment
from bulkhead.gateway.verify.report import CELLS, NOT_COVERED, VERDICTS, Report


def as_html(report: Report) -> str:
    templates = Environment(
        loader=PackageLoader("bulkhead.gateway.verify"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        report=report,
        kinds=in_every_compartment(),
        cells=CELLS,
        verdicts=VERDICTS,
        not_covered=NOT_COVERED,
        counted=counted,
        version=version("bulkhead-gateway"),
    )
