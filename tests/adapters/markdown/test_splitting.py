import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bulkhead.adapters.discord.markdown import DISCORD
from bulkhead.adapters.markdown import code_block, render
from bulkhead.adapters.slack.markdown import SLACK
from tests.adapters.markdown.support import (
    FAMILY,
    MARKUP,
    any_text,
    both_targets,
    read_code,
    size,
    visible,
    with_limit,
)

limits = st.integers(80, 200)


@both_targets
def test_f11b_a_long_code_block_becomes_closed_blocks_with_nothing_missing(target):
    code = "\n".join(f"    total_{n:03} = a < b and c & {n:06}" for n in range(190))
    assert len(code) > 7000

    pieces = render(f"```python\n{code}\n```", target)

    assert len(pieces) > 2
    assert all(size(piece) <= target.limit for piece in pieces)
    assert "\n".join(read_code(piece, target) for piece in pieces) == code


def test_f11b_each_piece_reopens_the_fence_with_its_language():
    pieces = render("```python\n" + "x" * 7000 + "\n```", DISCORD)

    assert [piece.partition("\n")[0] for piece in pieces] == ["```python"] * 4
    assert "".join(read_code(piece, DISCORD) for piece in pieces) == "x" * 7000


@both_targets
def test_the_limit_itself_is_allowed(target):
    assert len(render("x" * target.limit, target)) == 1
    assert len(render("x" * (target.limit + 1), target)) == 2


@both_targets
@pytest.mark.parametrize(
    ("unit", "gap"),
    [
        ("One sentence. And one more.\nA line.", "\n\n"),
        ("One sentence. And one more", "\n"),
        ("It has a few words.", " "),
        ("我们周五提交预算报告。", ""),
        ("word", " "),
        (FAMILY, ""),
        ("🇯🇵", ""),
        ("e\u0301", ""),
    ],
    ids=["paragraph", "line", "sentence", "CJK sentence", "word", "emoji", "flag", "accent"],
)
def test_a_cut_falls_between_the_largest_units_that_fit(target, unit, gap):
    text = gap.join([unit] * 30)

    pieces = render(text, with_limit(target, 51))

    assert len(pieces) > 1
    assert all(piece.startswith(unit) and piece.endswith(unit) for piece in pieces)
    assert gap.join(pieces) == text


def test_a_heading_stays_with_what_it_heads():
    pieces = render(f"{'a' * 60}\n\n# Title\n\n{'b' * 60}", with_limit(DISCORD, 100))

    assert pieces == ["a" * 60, f"# Title\n{'b' * 60}"]


def test_emphasis_is_closed_and_reopened():
    pieces = render(f"**{'word ' * 30}end**", with_limit(SLACK, 60))

    assert len(pieces) > 1
    assert all(re.fullmatch(r"\*\w[\w ]+\w\*", piece) for piece in pieces)


@both_targets
def test_a_link_is_not_cut(target):
    link = "[two words](https://example.com/page)"
    (whole,) = render(link, target)

    pieces = render(" ".join([link] * 200), target)

    assert len(pieces) > 1
    assert " ".join(pieces) == " ".join([whole] * 200)


@both_targets
def test_a_link_too_long_for_a_message_is_spelled_out(target):
    url = "https://example.com/" + "x" * 5000

    pieces = render(f"[label]({url})", target)

    assert all(size(piece) <= target.limit for piece in pieces)
    assert visible("".join(pieces)) == f"label({url})"


@both_targets
@settings(max_examples=200)
@given(any_text, st.integers(1, 6), limits, st.booleans())
def test_every_piece_fits_and_closes_its_fences(target, text, repeats, limit, live_links):
    for piece in render(text * repeats, with_limit(target, limit), live_links=live_links):
        assert piece.strip()
        assert size(piece) <= limit
        assert piece.count("```") % 2 == 0


@both_targets
@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from([*MARKUP, '"']), max_size=3), max_size=80), limits)
def test_every_letter_comes_out_once_and_in_order_whatever_the_markup(target, gaps, limit):
    letters = [chr(ord("一") + number) for number in range(len(gaps))]
    text = "".join("".join(gap) + letter for gap, letter in zip(gaps, letters, strict=True))

    pieces = render(text, with_limit(target, limit))

    assert re.findall("[一-俿]", "".join(pieces)) == letters


@both_targets
@given(any_text.filter(str.strip), st.integers(1, 6), limits)
def test_code_loses_nothing(target, text, repeats, limit):
    code = text.replace("\0", "\ufffd") * repeats

    pieces = render(code_block(code), with_limit(target, limit))

    assert visible("".join(read_code(piece, target) for piece in pieces)) == visible(code)
