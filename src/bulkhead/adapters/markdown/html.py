"""Markdown as HTML that is safe to put in a page: it runs nothing and loads nothing."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from bulkhead.adapters.markdown.parser import BARE_URL, new_parser

_SAFE_URL = re.compile(r"https?://|mailto:", re.IGNORECASE)


class _Renderer(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        text = tokens[idx].content
        parts, done = [], 0
        for url in () if env.get("in_link") else BARE_URL.finditer(text):
            parts += [_as_text(text[done : url.start()]), _anchor(url[0]), escape(url[0]), "</a>"]
            done = url.end()
        return "".join(parts) + _as_text(text[done:])

    def link_open(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        env["in_link"] = True
        return _anchor(str(tokens[idx].attrs["href"]))

    def link_close(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        env["in_link"] = False
        return "</a>"

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        url = str(tokens[idx].attrs["src"])
        label = self.renderInlineAsText(tokens[idx].children, options, env) or url
        return escape(label) if env.get("in_link") else f"{_anchor(url)}{escape(label)}</a>"

    def renderAttrs(self, token: Token) -> str:  # type: ignore[override]
        # A strict content security policy forbids the style attribute that aligns a table's cell.
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")
        return super().renderAttrs(token)


def _as_text(text: str) -> str:
    return escape(text, quote=False).replace("\n", "<br>")


def _anchor(url: str) -> str:
    if not _SAFE_URL.match(url):
        return "<a>"
    return f'<a href="{escape(url)}" target="_blank" rel="noopener noreferrer">'


_PARSER = new_parser()
_PARSER.renderer = _Renderer(_PARSER)


def to_html(markdown: str) -> str:
    return str(_PARSER.render(markdown.encode(errors="replace").decode()))
