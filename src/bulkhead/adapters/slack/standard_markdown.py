"""The Markdown of Slack's `markdown` blocks and its streams."""

import re
from collections.abc import Mapping

from bulkhead.adapters.markdown.runs import Style
from bulkhead.adapters.markdown.target import INVISIBLE, Target, utf16_length
from bulkhead.adapters.slack.markdown import SLACK

_MARKUP = re.compile(r"[\\*`\[\]]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w+;)")
_BLOCK_MARKUP = re.compile(r"^(\s*)(?=(?:#+|[-+])\s|>)")
# Slack does not say whether it reads these here, so they are kept from being any.
_MENTION = re.compile(r"<(?=@\w|!(?:here|channel|everyone|subteam|date))")
_URL_ESCAPES = str.maketrans({"(": "%28", ")": "%29", "<": "%3C", ">": "%3E"})


class _Standard:
    limit = 12_000
    marks: Mapping[Style, str] = {Style.BOLD: "**", Style.ITALIC: "*", Style.STRIKE: "~~"}
    marks_need_boundary = True
    bullet = "-"
    indent = "    "
    quote = "> "
    headings = 3
    mention = SLACK.mention
    live_link = SLACK.live_link

    def size(self, piece: str) -> int:
        return utf16_length(piece)

    def text(self, text: str) -> str:
        escaped = _BLOCK_MARKUP.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", text))
        return escaped.replace("<", "<" + INVISIBLE)

    def code(self, text: str) -> str:
        return self.text(text) if "`" in text else f"`{_disarmed(text)}`"

    def code_block(self, text: str, language: str) -> str:
        return f"```{language}\n{_disarmed(text)}\n```"

    def link(self, label: str, url: str) -> str:
        # Straight after a `!`, it would be an image, which is fetched without a click.
        return f"{INVISIBLE}[{self.text(label)}]({url.translate(_URL_ESCAPES)})"


def _disarmed(code: str) -> str:
    return _MENTION.sub("<" + INVISIBLE, code)


STANDARD: Target = _Standard()
