"""A table's cells and, for where there are no tables, aligned text for a code block."""

from collections.abc import Iterable
from dataclasses import dataclass

from markdown_it.token import Token
from rich.cells import cell_len

from bulkhead.adapters.markdown.inlines import inline_runs, spelled_out
from bulkhead.adapters.markdown.runs import Block

_WIDEST_COLUMN = 48
"""A longer cell runs over, rather than padding every other row to its width."""
_WIDEST_TABLE = 160
"""A wider one wraps on any screen, so padding would only make it longer."""
_GUTTER = "  "


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[list[str]]
    """Plain text, the header first."""
    alignments: list[str]
    """For each column: `left`, `center`, `right` or nothing."""


def read_table(tokens: Iterable[Token]) -> Table:
    rows: list[list[str]] = []
    alignments: list[str] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "th_open":
            alignments.append(str(token.attrs.get("style", "")).removeprefix("text-align:"))
        elif token.type == "inline":
            cell = "".join(map(spelled_out, inline_runs(token, Block())))
            rows[-1].append(" ".join(cell.split()))
    return Table(rows, alignments)


def table_text(tokens: Iterable[Token]) -> str:
    table = read_table(tokens)
    rows, alignments = table.rows, table.alignments
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    if sum(widths) > _WIDEST_TABLE:
        return "".join(" | ".join(row) + "\n" for row in rows)
    rows.insert(1, ["-" * width for width in widths])
    return "".join(_GUTTER.join(map(_pad, row, widths, alignments)).rstrip() + "\n" for row in rows)


def _pad(cell: str, width: int, alignment: str) -> str:
    spare = max(width - cell_len(cell), 0)
    left = {"right": spare, "center": spare // 2}.get(alignment, 0)
    return " " * left + cell + " " * (spare - left)
