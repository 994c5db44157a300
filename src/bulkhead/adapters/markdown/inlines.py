"""The runs of one paragraph, heading or table cell."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

import regex
from markdown_it.token import Token

from bulkhead.adapters.markdown.parser import BARE_URL
from bulkhead.adapters.markdown.runs import Block, Kind, Run, Style

_STYLES = {"strong": Style.BOLD, "em": Style.ITALIC, "s": Style.STRIKE}
_BREAKS = ("softbreak", "hardbreak")
_URL_OR_CHANNEL = regex.compile(rf"({BARE_URL.pattern})|<#[A-Za-z0-9_-]{{1,40}}>")
# Any other target could be a mention on Slack.
_LINKABLE = re.compile(r"(?:https?://|mailto:)\S+")


def inline_runs(inline: Token, block: Block) -> Iterator[Run]:
    open_styles: Counter[Style] = Counter()
    tokens = iter(inline.children or [])
    for token in tokens:
        if token.tag in _STYLES:
            open_styles[_STYLES[token.tag]] += token.nesting
            continue
        run = Run(token.content, block, styles=frozenset(+open_styles))
        if token.type in _BREAKS:
            yield replace(run, text="\n")
        elif token.type == "code_inline":
            yield replace(run, kind=Kind.CODE)
        elif token.type == "link_open":
            label = _label(takewhile(lambda inner: inner.type != "link_close", tokens))
            yield _link(replace(run, text=label), str(token.attrs["href"]))
        elif token.type == "image":
            yield _link(replace(run, text=_label([token])), str(token.attrs["src"]))
        else:
            yield from _find_links(run)
        if title := token.attrs.get("title"):
            yield from _find_links(replace(run, text=f" ({title})"))


def spelled_out(run: Run) -> str:
    """A run's text with its link's target, for where a link cannot be one."""
    if run.url in ("", run.text, f"mailto:{run.text}"):
        return run.text
    return f"{run.text} ({run.url})"


def _label(tokens: Iterable[Token]) -> str:
    def words(token: Token) -> str:
        if token.children:
            return _label(token.children)
        return " " if token.type in _BREAKS else token.content

    return "".join(map(words, tokens)).replace("\n", " ")


def _link(label: Run, url: str) -> Run:
    link = replace(label, text=label.text.strip() or url, kind=Kind.LINK, url=url)
    return link if _LINKABLE.fullmatch(url) else replace(label, text=spelled_out(link))


def _find_links(run: Run) -> Iterator[Run]:
    done = 0
    for found in _URL_OR_CHANNEL.finditer(run.text):
        yield replace(run, text=run.text[done : found.start()])
        part = replace(run, text=found[0])
        yield _link(part, found[0]) if found[1] else replace(part, kind=Kind.CHANNEL)
        done = found.end()
    yield replace(run, text=run.text[done:])
