"""Flattens nested Markdown into runs, since a chat message is only lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from markdown_it.token import Token

from bulkhead.adapters.markdown.inlines import inline_runs
from bulkhead.adapters.markdown.parser import new_parser
from bulkhead.adapters.markdown.runs import Block, Kind, Run
from bulkhead.adapters.markdown.tables import table_text

_PARSER = new_parser()
_LANGUAGE = re.compile(r"[\w+#.-]{0,24}", re.ASCII)
_RULE = "─" * 12


def read_runs(markdown: str, bullet: str) -> list[Run]:
    reader = _Reader(bullet)
    reader.read(iter(_PARSER.parse(markdown)))
    runs = [run for run in reader.runs if run.text]
    # An answer of only `#` or `>` is still an answer.
    return runs or [Run(markdown, Block())]


@dataclass
class _List:
    start: int
    items: int = 0


class _Reader:
    def __init__(self, bullet: str) -> None:
        self.runs: list[Run] = []
        self._bullet = bullet
        self._lists: list[_List] = []
        self._quotes = 0
        self._heading = 0
        self._marker = ""
        self._spaced = True

    def read(self, tokens: Iterator[Token]) -> None:
        for token in tokens:
            match token.type:
                case "bullet_list_open" | "ordered_list_open":
                    self._place_lone_marker()
                    self._lists.append(_List(int(token.attrs.get("start", 1))))
                case "bullet_list_close" | "ordered_list_close":
                    self._lists.pop()
                    self._spaced = not self._lists
                case "list_item_open":
                    self._marker = self._next_marker(token)
                case "list_item_close":
                    self._place_lone_marker()
                case "blockquote_open" | "blockquote_close":
                    self._quotes += token.nesting
                case "heading_open":
                    self._heading = int(token.tag.removeprefix("h"))
                case "heading_close":
                    self._heading = 0
                case "inline":
                    block = self._open_prose()
                    self.runs += inline_runs(token, block)
                case "hr":
                    block = self._open_prose()
                    self.runs.append(Run(_RULE, block))
                case "fence" | "code_block":
                    self._add_code(token.content, token.info.strip())
                case "table_open":
                    self._add_code(table_text(takewhile(lambda t: t.type != "table_close", tokens)))

    def _next_marker(self, item: Token) -> str:
        if not item.info:
            return self._bullet
        current = self._lists[-1]
        # A list written 1, 1, 1 counts up. Any other numbers are the writer's own.
        number = current.start + current.items if int(item.info) == current.start else item.info
        current.items += 1
        return f"{number}."

    def _open_prose(self) -> Block:
        block = Block(
            spaced=self._spaced,
            quoted=self._quotes > 0,
            depth=len(self._lists),
            heading=self._heading,
        )
        if self._marker:
            self.runs.append(Run(f"{self._marker} ", block, Kind.MARKER))
        self._marker = ""
        self._spaced = not self._lists
        return block

    def _place_lone_marker(self) -> None:
        """For an item that is empty, or opens with code or another list."""
        if self._marker:
            self._open_prose()

    def _add_code(self, text: str, info: str = "") -> None:
        self._place_lone_marker()
        if not _LANGUAGE.fullmatch(info):
            text, info = f"{info}\n{text}", ""
        if text.strip():
            self.runs.append(Run(text, Block(spaced=self._spaced, fenced=True, language=info)))
            self._spaced = not self._lists
