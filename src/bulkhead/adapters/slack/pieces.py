"""One message's worth of an answer, in each form that Slack may take it in.

The gateway stores a piece as text. A plain one is its mrkdwn, and any other is JSON.
"""

import json
import re
from dataclasses import asdict, dataclass, field

from bulkhead.adapters.markdown import render
from bulkhead.adapters.markdown.sections import Section, sections_of
from bulkhead.adapters.markdown.tables import Table
from bulkhead.adapters.slack.markdown import SLACK
from bulkhead.adapters.slack.standard_markdown import STANDARD
from bulkhead.adapters.slack.wire import Json

_JSON_FOLLOWS = "<"
"""In mrkdwn it opens a link or a channel, and is never followed by a brace."""

_NEEDS_BLOCKS = re.compile(r"^ {0,3}(?:#{1,6} |```\w)|\| *:?-|-:? *\|", re.MULTILINE)
"""A heading, code in a named language, or a table. mrkdwn has none of them."""
_SETTLED = re.compile(
    r"""
    (?![\#|])                                  # a heading or a table's row waits for its end
    (?: `[^`]+` | \*\*[^*]+\*\* | \*[^*]+\*    # closed markup
      | \[[^\]]*\] (?: \([^)]*\) | (?=[^(]) )  # a whole link, or brackets that are none
      | (?<=\w)_ | [*_~](?=\s)                 # a mark that opens nothing
      | [^`*_~\[]
    )*
    |
    """,
    re.VERBOSE,
)
"""The start of an unfinished line whose look no later text is likely to change."""
_MAY_BECOME_A_LINK = re.compile(r"(?<=[.:@])\S+\Z")
_CHANNEL = "<#"
"""Only mrkdwn is known to show a channel's name for it."""

_MOST_PIECES = 5
_MOST_EXTRA_PIECES = 3
_MOST_ROWS, _MOST_COLUMNS = 100, 20
_EMPTY_CELL = "\N{NO-BREAK SPACE}"
_GAP = "\n\n"


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    """mrkdwn, which always works, and which notifications show."""
    blocks: list[Json] = field(default_factory=list)
    streamed: str | None = None
    """What a stream would show of a draft."""

    def packed(self) -> str:
        if not self.blocks and self.streamed is None:
            return self.text
        return _JSON_FOLLOWS + json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def unpacked(cls, stored: str) -> "Piece":
        is_json = stored.startswith(_JSON_FOLLOWS + "{")
        return cls(**json.loads(stored.removeprefix(_JSON_FOLLOWS))) if is_json else cls(stored)


def render_answer(markdown: str) -> list[str]:
    plain = render(markdown, SLACK)
    if len(plain) > _MOST_PIECES or not _NEEDS_BLOCKS.search(markdown):
        return plain
    pieces = [piece for group in _grouped(sections_of(markdown)) for piece in _pieces(group)]
    if len(pieces) > len(plain) + _MOST_EXTRA_PIECES or not any(each.blocks for each in pieces):
        return plain
    return [piece.packed() for piece in pieces]


def render_draft(markdown: str) -> list[str]:
    plain = render(markdown, SLACK, live_links=False)
    if len(plain) != 1 or _CHANNEL in markdown:
        return plain
    # A stream can only grow, so it waits for markup to close, and leaves a code block open.
    settled = render(_settled(markdown), STANDARD, live_links=False)
    return [Piece(plain[0], streamed=_GAP.join(settled).removesuffix("\n```")).packed()]


def _settled(markdown: str) -> str:
    finished, newline, last = markdown.rpartition("\n")
    start = _SETTLED.match(last)
    assert start is not None
    return finished + newline + _MAY_BECOME_A_LINK.sub("", start[0])


def _grouped(sections: list[Section]) -> list[list[Section]]:
    """As many as fit in a message. A table ends one, since Slack shows it last, and only one."""
    groups: list[list[Section]] = []
    room = 0
    for section in sections:
        size = SLACK.size(_GAP.join([*render(section.markdown, SLACK), ""]))
        if not groups or size > room:
            groups.append([])
            room = SLACK.limit
        groups[-1].append(section)
        room = 0 if section.table else room - size
    return groups


def _pieces(group: list[Section]) -> list[Piece]:
    whole = _GAP.join(section.markdown for section in group)
    plain = render(whole, SLACK)
    if len(plain) != 1 or _CHANNEL in whole or not _NEEDS_BLOCKS.search(whole):
        return [Piece(text) for text in plain]
    table = group[-1].table
    if table is None or len(table.rows) > _MOST_ROWS or len(table.alignments) > _MOST_COLUMNS:
        return [Piece(plain[0], _markdown_blocks(group))]
    return [Piece(plain[0], [*_markdown_blocks(group[:-1]), _table_block(table)])]


def _markdown_blocks(sections: list[Section]) -> list[Json]:
    texts = render(_GAP.join(section.markdown for section in sections), STANDARD)
    return [{"type": "markdown", "text": text} for text in texts]


def _table_block(table: Table) -> Json:
    """Raw text is never read for mentions or links."""
    return {
        "type": "table",
        "column_settings": [
            {"align": alignment or "left", "is_wrapped": True} for alignment in table.alignments
        ],
        "rows": [
            [{"type": "raw_text", "text": cell or _EMPTY_CELL} for cell in row]
            for row in table.rows
        ],
    }
