"""A report for the terminal. No line is wrapped and no name is cut."""

from collections.abc import Iterator

from rich.cells import cell_len

from bulkhead.adapters.wording import counted
from bulkhead.gateway.operations.walls.last_verified import Verdict
from bulkhead.gateway.verify.report import CELLS, NOT_COVERED, VERDICTS, Cell, Report, Row

_MARKS = {Cell.HOME: "#", Cell.OPENING: "o", Cell.NOTHING: ".", Cell.LEAK: "X"}
_MOST_LISTED = 20


def as_text(report: Report) -> str:
    parts = [
        list(_matrix(report) if report.has_matrix else _summary(report)),
        _listed("Openings", report.openings),
        _listed("Not covered", list(NOT_COVERED)),
        _listed("Not proved", report.gaps),
        _listed("Leaks", report.leaks),
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _matrix(report: Report) -> Iterator[str]:
    width = max(cell_len(row.name) for row in report.rows)
    yield "Each row’s canaries, as seen from each column’s places:\n"
    yield " " * (width + 4) + "".join(f"{n + 1:>3}" for n in range(len(report.rows)))
    for number, row in enumerate(report.rows, start=1):
        name = row.name + " " * (width - cell_len(row.name))
        marks = "".join(f"{_MARKS[cell]:>3}" for cell in row.cells)
        yield f"{number:>2}  {name}{marks}   {VERDICTS[row.verdict]}"
    yield "\n" + "   ".join(f"{_MARKS[cell]} {meaning}" for cell, meaning in CELLS.items())


def _summary(report: Report) -> Iterator[str]:
    if report.is_for_one:
        yield from map(_one, report.rows)
        return
    for verdict, number in report.tally.items():
        names = [row.name for row in report.rows if row.verdict is verdict]
        shown = names[:_MOST_LISTED] + (["…"] if names[_MOST_LISTED:] else [])
        which = "" if verdict is Verdict.HELD else f" ({', '.join(shown)})"
        yield f"{VERDICTS[verdict].capitalize()}: {counted(number, 'compartment')}{which}"


def _one(row: Row) -> str:
    seen = ", ".join(kind for kind, is_seen in row.at_home.items() if is_seen) or "none"
    return f"{row.name}: {VERDICTS[row.verdict]}. Canaries seen at home: {seen}."


def _listed(heading: str, items: list[str]) -> list[str]:
    lines = [f"- {item}" for item in items[:_MOST_LISTED]]
    if more := len(items[_MOST_LISTED:]):
        lines.append(f"- and {more:,} more")
    return [f"{heading}:", *lines] if lines else []
