"""Discord's Markdown, for a message's `content`."""

import re
from collections.abc import Mapping

from bulkhead.adapters.markdown.runs import Style
from bulkhead.adapters.markdown.target import INVISIBLE, Target, utf16_length

_MARKUP = re.compile(
    r"""
    [\\*`]
    | (?<![^\W_])_ | _(?![^\W_])    # inside a word, one underscore is only an underscore
    | ~(?=~|$) | \|(?=\||$)
    | \](?=\()
    """,
    re.VERBOSE,
)
_BLOCK_MARKUP = re.compile(r"^(\s*)(?=(?:\#{1,3}|-\#?|>|>>>)\s)")
_URL_ESCAPES = str.maketrans({"(": "%28", ")": "%29"})


class _Discord:
    limit = 2000
    marks: Mapping[Style, str] = {Style.BOLD: "**", Style.ITALIC: "*", Style.STRIKE: "~~"}
    marks_need_boundary = False
    bullet = "-"
    indent = "  "
    quote = "> "
    headings = 3
    mention = re.compile(r"@(?=everyone|here)|(?<=<)@(?=[!&]?\d)")
    live_link = re.compile(r":(?=//)")

    def size(self, piece: str) -> int:
        return utf16_length(piece)

    def text(self, text: str) -> str:
        return _BLOCK_MARKUP.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", text))

    def code(self, text: str) -> str:
        if "`" not in text:
            return f"`{text}`"
        return "`` " + re.sub("`(?=`)", "`" + INVISIBLE, text) + " ``"

    def code_block(self, text: str, language: str) -> str:
        return f"```{language}\n{text}\n```"

    def link(self, label: str, url: str) -> str:
        """Angle brackets keep Discord from showing a preview."""
        if label == url:
            return f"<{url}>"
        if url.startswith("mailto:") or re.search(r"://|[\[\]]", label):
            # Discord would not mask these.
            return f"{self.text(label)} (<{url}>)"
        return f"[{self.text(label)}](<{url.translate(_URL_ESCAPES)}>)"


DISCORD: Target = _Discord()
