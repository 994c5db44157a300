"""Slack's mrkdwn, for a message's `text` field."""

import html
import math
import re
from collections.abc import Mapping

from bulkhead.adapters.markdown.runs import Style
from bulkhead.adapters.markdown.target import Target, utf16_length

# mrkdwn has no escape for its marks, but one that follows a soft hyphen opens nothing.
_SOFT_HYPHEN = "\N{SOFT HYPHEN}"
_OPENING_MARK = re.compile(r"(?<![^\W_])[*_~](?=\S)|`")
_BLOCK_CHARACTERS = 3000
_EDIT_BYTES = 4000


def _entities(text: str) -> str:
    return html.escape(text, quote=False)


class _Slack:
    limit = _BLOCK_CHARACTERS
    marks: Mapping[Style, str] = {Style.BOLD: "*", Style.ITALIC: "_", Style.STRIKE: "~"}
    marks_need_boundary = True
    bullet = "•"
    indent = "    "
    quote = "> "
    headings = 0
    mention = re.compile(r"@(?=(?:everyone|here|channel)(?![^\W_]))")
    # Slack also links a bare domain.
    live_link = re.compile(r":(?=//)|(?<=mailto):|(?<=\w)\.(?=[^\W\d_]{2})", re.IGNORECASE)

    def size(self, piece: str) -> int:
        """A block counts characters, and `chat.update` counts bytes of UTF-8."""
        as_an_edit = math.ceil(len(piece.encode()) * _BLOCK_CHARACTERS / _EDIT_BYTES)
        return max(utf16_length(piece), as_an_edit)

    def text(self, text: str) -> str:
        def defuse(mark: re.Match[str]) -> str:
            has_partner = text.count(mark[0]) > 1
            return _SOFT_HYPHEN + mark[0] if has_partner else mark[0]

        return _entities(_OPENING_MARK.sub(defuse, text))

    def code(self, text: str) -> str:
        # A span has no way to hold a backtick.
        return self.text(text) if "`" in text else f"`{_entities(text)}`"

    def code_block(self, text: str, language: str) -> str:
        # Slack would show the language as the first line of the code.
        return f"```\n{_entities(text)}\n```"

    def link(self, label: str, url: str) -> str:
        target = _entities(url).replace("|", "%7C")
        return f"<{target}>" if label == url else f"<{target}|{self.text(label)}>"


SLACK: Target = _Slack()
