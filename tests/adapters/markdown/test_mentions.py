"""F11a: whatever the model writes is readable, and notifies nobody."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bulkhead.adapters.markdown import render
from tests.adapters.markdown.support import MARKUP, both_targets, texts_of, visible, with_limit

MENTIONS = [
    *["@everyone", "@here", "@channel", "<!channel>", "<!here|here>", "<!everyone>"],
    *["<!subteam^S1>", "<@U1>", "<@1>", "<@!1>", "<@&1>"],
]
PARTS = ["@", "<", "<!", "<@", "every", "one", "here", "1>", "&#64;", "&lt;", "https://a.example/"]
PINGS = {
    "•": re.compile(r"<[!@]|(?<!\w)@(?:everyone|here|channel)\b"),
    "-": re.compile(r"@(?:everyone|here)|<@[!&]?\d+>"),
}
NAME_IN_CODE = re.compile(r"@(?:everyone|here|channel)(?:[\w(]|\.\w)")


def pings(piece, target):
    stretches = piece.split("```")
    stretches[1::2] = [NAME_IN_CODE.sub("", code) for code in stretches[1::2]]
    return PINGS[target.bullet].findall("```".join(stretches))


@both_targets
@pytest.mark.parametrize("live_links", [True, False], ids=["posted", "edited"])
@pytest.mark.parametrize(
    "setting", ["Hi {}", "**{}**", "# {}", "`{}`", "```\n{}\n```", "a | b\n-|-\nc | {}"]
)
def test_f11a_a_mention_is_readable_and_notifies_nobody(target, live_links, setting):
    assert pings(" ".join(MENTIONS), target)

    for mention in MENTIONS:
        (piece,) = render(setting.format(mention), target, live_links=live_links)

        assert mention in visible(html.unescape(piece))
        assert not pings(piece, target)


@both_targets
@pytest.mark.parametrize(
    "markdown",
    ["[x](!channel)", "[x](@U1)", "[@everyone](https://a.example/@here)", "&#64;here &lt;!here>"],
)
def test_f11a_links_and_entities_make_no_mention(target, markdown):
    (piece,) = render(markdown, target)

    assert not pings(piece, target)


@both_targets
@settings(max_examples=200)
@given(texts_of(MARKUP + MENTIONS + PARTS * 2), st.integers(80, 200), st.booleans())
def test_f11a_no_text_pings_wherever_it_is_cut(target, text, limit, live_links):
    for piece in render(text, with_limit(target, limit), live_links=live_links):
        assert not pings(piece, target)


@both_targets
def test_code_that_only_resembles_a_mention_can_still_be_copied(target):
    code = "```\n@channel.route()\n@heredoc\nme@example.com\n```"

    assert render(code, target) == [code]
