"""A document's outermost parts, for a platform that shows some of them in a way of its own."""

import re
from dataclasses import dataclass
from itertools import takewhile

from bulkhead.adapters.markdown.parser import new_parser
from bulkhead.adapters.markdown.tables import Table, read_table

_PARSER = new_parser()
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True, slots=True)
class Section:
    """A paragraph, heading, list, quotation, code block or table."""

    markdown: str
    table: Table | None = None


def sections_of(markdown: str) -> list[Section]:
    """Together they hold every line."""
    markdown = markdown.encode(errors="replace").decode()
    lines, tokens = _LINE_END.split(markdown), _PARSER.parse(markdown)
    tables: dict[int, Table | None] = {0: None}
    for index, token in enumerate(tokens):
        if token.level == 0 and token.map:
            inside = takewhile(lambda each: each.type != "table_close", tokens[index:])
            tables[token.map[0]] = read_table(inside) if token.type == "table_open" else None
    starts = list(tables)
    return [
        Section("\n".join(lines[start:end]), tables[start])
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]
