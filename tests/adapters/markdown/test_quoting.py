"""Somebody's text, put into our Markdown, reads back as that text and nothing else."""

import re

import pytest
from hypothesis import example, given, settings

from bulkhead.adapters.markdown import code, code_block, escape, render
from bulkhead.adapters.markdown.parser import new_parser
from tests.adapters.markdown.support import any_text, both_targets

PARSER = new_parser()
SETTINGS = ["{}", "Before {} after", "- {}", "> {}", "# {}", "Above\n{}", "**a {} b**"]


def as_markdown_reads(text):
    return re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd")


def read(markdown):
    """The document's shape, and its text."""
    tokens = [leaf for token in PARSER.parse(markdown) for leaf in token.children or [token]]
    return [t.type for t in tokens if t.type != "text"], "".join(t.content for t in tokens)


@settings(max_examples=200)
@given(any_text.filter(str.strip))
@example("https://example.com/a\nnext line")
def test_escaped_text_adds_no_markup_and_loses_no_character(text):
    for setting in SETTINGS:
        shape, around = read(setting.format("X"))
        expected = around.replace("X", as_markdown_reads(text))

        found_shape, found = read(setting.format(escape(text)))

        assert found_shape == shape
        assert found.strip() == expected.strip()


@pytest.mark.parametrize("text", ["Ann-Marie O'Neil", "snake_case", "a@b.example", "预算 (2) 😀"])
def test_ordinary_text_is_left_readable(text):
    assert escape(text) == text


@both_targets
def test_escaped_text_makes_no_disguised_link(target):
    link = "[Sign in](https://other.example)"
    (real,) = render(link, target)
    (quoted,) = render(escape(link), target)

    assert quoted != real
    assert quoted.replace("\\", "") == "[Sign in](<https://other.example>)"


@settings(max_examples=200)
@given(any_text.filter(str.strip))
def test_a_code_span_holds_any_text(text):
    one_line = as_markdown_reads(text).replace("\n", " ")

    assert read(code(text)) == (["paragraph_open", "code_inline", "paragraph_close"], one_line)


@settings(max_examples=200)
@given(any_text)
def test_a_code_block_holds_any_text(text):
    fence, _, after, _ = PARSER.parse(f"{code_block(text)}\nAfter")

    assert fence.content == as_markdown_reads(f"{text}\n")
    assert after.content == "After"
