"""Keeps what others wrote apart from the gateway's own words in a prompt.

Each line of theirs begins with `>`, and no line of ours does. So no text can end its own quotation,
however well it copies a label.
"""

import re

from bulkhead.adapters.wording import clip

_NAME_CHARACTERS = 200
# Local model servers read these as the start or end of a turn, wherever they stand in the text.
_TEMPLATE_TOKEN = re.compile(
    r"<(?=[|｜]|(?:start|end)_of_turn>|/?s>)|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_[A-Z]+)\])"
)
_DOUBLE_QUOTES = re.compile(r"[\"“”„‟″＂〝〞«»ʺ˝ˮ״❝❞]|'{2,}|[‘’]{2,}")


def labelled(label: str, text: str) -> str:
    """`label` is ours, and may hold others' words only through `in_quotes`."""
    lines = without_template_tokens(text).splitlines() or [""]
    return "\n".join([f"{label}:", *(f"> {line}" for line in lines)])


def in_quotes(name: str) -> str:
    """A name that somebody chose, on one line and unable to close its quotation marks."""
    one_line = "".join(c if c.isprintable() else " " for c in name)
    inside = without_template_tokens(_DOUBLE_QUOTES.sub("'", one_line))
    return f'"{clip(inside, _NAME_CHARACTERS)}"'


def without_template_tokens(text: str) -> str:
    return _TEMPLATE_TOKEN.sub(r"\g<0> ", text)
