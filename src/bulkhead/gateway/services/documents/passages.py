"""Cuts a document's text into passages that follow its structure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bulkhead.gateway.services.documents.document import CSV, MARKDOWN, PLAIN, label

PASSAGE_CHARACTERS = 1_000

_STRUCTURE = re.compile(
    r"""^(?:
        (?P<fence>```|~~~)[^`\n]*
      | (?P<level>\#{1,6})[ \t]+(?P<heading>\S.*)
      | \[(?:Page|Slide)[ ](?P<page>\d{1,6})\]
      | \[Sheet[ ](?P<sheet>.+)\]
      | (?P<header>\|.*\n\|[ :]*-[-:| ]*)(?:\n\|.*)*+
    )$""",
    re.MULTILINE | re.VERBOSE,
)
_INK = re.compile(r"\S")
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
"""Where to cut, the best first."""
_HEADER_CHARACTERS = 1_000
_ROWS_ABOVE_A_HEADER = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    text: str
    """The document's text from `offset` to `end`. Inside a table, its header comes first."""
    offset: int
    end: int
    headings: tuple[str, ...] = ()
    """Those that it is under, the outermost first."""
    page: int | None = None
    """Or slide."""
    sheet: str | None = None


@dataclass(frozen=True, slots=True)
class _Table:
    header: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class _Section:
    """A stretch of text on one page and under one heading."""

    start: int
    headings: tuple[tuple[int, str], ...] = ()
    page: int | None = None
    sheet: str | None = None


def cut(text: str, media_type: str = MARKDOWN, size: int = PASSAGE_CHARACTERS) -> Iterator[Passage]:
    """No passage crosses a heading, a page or a sheet, or spans more than `size` characters."""
    if media_type in (PLAIN, CSV):
        tables = [_Table(_csv_header(text), 0, len(text))] if media_type == CSV else []
        yield from _cut_section(text, _Section(0), len(text), tables, size)
        return
    for section, end, tables in _sections(text):
        yield from _cut_section(text, section, end, tables, size)


def _sections(text: str) -> Iterator[tuple[_Section, int, list[_Table]]]:
    """Each with its end and its tables. A heading stays with what follows it."""
    section, body, tables, fence = _Section(0), 0, list[_Table](), None
    for found in _STRUCTURE.finditer(text):
        if found["page"] or found["sheet"]:
            fence = None
        if fence:
            fence = None if found["fence"] == fence else fence
        elif found["fence"]:
            fence = found["fence"]
        elif found["header"]:
            tables.append(_Table(found["header"], *found.span()))
        else:
            if _INK.search(text, body, found.start()):
                yield section, found.start(), tables
                section, tables = replace(section, start=found.start()), []
            section, body = _entered(section, found), found.end()
    yield section, len(text), tables


def _entered(section: _Section, found: re.Match[str]) -> _Section:
    if found["sheet"]:
        return _Section(section.start, sheet=label(found["sheet"]))
    if found["page"]:
        headings = () if found[0].startswith("[Slide") else section.headings
        return _Section(section.start, headings, page=int(found["page"]))
    level = len(found["level"])
    outer = [each for each in section.headings if each[0] < level]
    return replace(section, headings=(*outer, (level, label(found["heading"].strip()))))


def _cut_section(
    text: str, section: _Section, stop: int, tables: list[_Table], size: int
) -> Iterator[Passage]:
    headings = tuple(heading for _, heading in section.headings)
    end, ahead = section.start, tables[::-1]
    while ink := _INK.search(text, end, stop):
        start = ink.start()
        while ahead and ahead[-1].end <= start:
            ahead.pop()
        header = ahead[-1].header if ahead and ahead[-1].start < start else ""
        end = stop if stop - start <= size else _best_break(text, start, size)
        own = text[start:end].rstrip()
        yield Passage(
            text=f"{header}\n{own}" if 0 < len(header) <= _HEADER_CHARACTERS else own,
            offset=start,
            end=start + len(own),
            headings=headings,
            page=section.page,
            sheet=section.sheet,
        )


def _best_break(text: str, start: int, size: int) -> int:
    for mark in _BREAKS:
        if (at := text.rfind(mark, start + size // 3, start + size)) >= 0:
            return at + len(mark)
    return start + size


def _csv_header(text: str) -> str:
    """The first row that fills several cells, since a title may stand above it."""
    rows = text.lstrip().split("\n", _ROWS_ABOVE_A_HEADER + 1)[: _ROWS_ABOVE_A_HEADER + 1]
    return next((row for row in rows if re.search(r"[,;\t]", row.strip(',;\t" '))), rows[0])
