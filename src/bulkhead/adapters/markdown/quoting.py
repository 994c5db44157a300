"""Puts somebody's text into our Markdown so that it stays text."""

import re

_MARKUP = re.compile(
    r"""
    [\\`*\[\]<~|]
    | (?<![^\W_])_ | _(?![^\W_])    # inside a word, one underscore is only an underscore
    | &(?=\#?\w+;)
    | \A[-+=>\#] | \A:(?=-)         # these open a block, or underline the line above
    | (?<=\s)\#(?=\#*\Z)            # this would close a heading
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"\A(\d+)(?=[.)](?:\s|\Z))")
_FRAGILE_SPACE = re.compile(r"\A[^\S\v\x1c-\x1f\x85]|[^\S\v\x1c-\x1f\x85]\Z|\n")
_NEWLINE = re.compile(r"\r\n?|\n")


def escape(text: str) -> str:
    """The result is one line of Markdown, so it cannot leave the list item or quote it is put in.

    Line breaks are written as entities, and are shown as line breaks.
    """
    text = _MARKUP.sub(r"\\\g<0>", _NEWLINE.sub("\n", text))
    text = _LIST_NUMBER.sub(r"\1\\", text)
    return _FRAGILE_SPACE.sub(lambda space: f"&#{ord(space[0])};", text)


def code(text: str) -> str:
    """An inline code span. Line breaks become spaces."""
    text = _NEWLINE.sub(" ", text) or " "
    ticks = "`" * (_most_backticks(text) + 1)
    # Markdown takes one space off each end, unless spaces are all there is.
    pad = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def code_block(text: str) -> str:
    """A fenced block, to be put on lines of its own and outside any list or quote."""
    fence = "`" * max(_most_backticks(text) + 1, 3)
    return f"{fence}\n{text}\n{fence}"


def _most_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
