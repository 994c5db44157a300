"""Awkward text to render, and ways to read the result back."""

import html
import re
from copy import copy

import pytest
from hypothesis import strategies as st

from bulkhead.adapters.discord.markdown import DISCORD
from bulkhead.adapters.slack.markdown import SLACK

ZWSP = "\N{ZERO WIDTH SPACE}"
SHY = "\N{SOFT HYPHEN}"
FAMILY = "👨\u200d👩\u200d👧\u200d👦"

both_targets = pytest.mark.parametrize("target", [SLACK, DISCORD], ids=["slack", "discord"])

MARKUP = [
    *"*_~`|<>&#[]()!\\-+=:. \t\n",
    *["**", "__", "~~", "||", "```", "\n```\n", "\n\n", "\r\n", "    ", "\n> ", "\n- ", "\n1. "],
    *["\n# ", "\n---\n", "\n|-|-|\n", "![", "](", "&amp;", "&#10;", "\u00a0", "\u3000"],
]
WORDS = ["word", "1", "你好。", "é", "😀", FAMILY, "https://example.com/a_b", "<#C1>"]


def texts_of(fragments, max_size=40):
    return st.lists(st.sampled_from(fragments), max_size=max_size).map("".join)


any_text = st.one_of(
    texts_of(MARKUP + WORDS),
    st.lists(st.one_of(st.sampled_from(MARKUP), st.text(max_size=5)), max_size=40).map("".join),
    st.text(),
)


def with_limit(target, limit):
    """A small limit makes short examples meet many cuts."""
    smaller = copy(target)
    smaller.limit = limit
    return smaller


def size(piece):
    return len(piece.encode("utf-16-le")) // 2


def visible(text):
    return re.sub(f"[\\s{ZWSP}{SHY}]", "", text)


def read_code(piece, target):
    found = re.fullmatch(r"```\w*\n(.*)\n```", piece, re.DOTALL)
    assert found and "```" not in found[1], "not exactly one closed code block"
    return html.unescape(found[1]) if target.bullet == SLACK.bullet else found[1]
