import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulkhead.adapters.slack.messages import mentions, opens_with_another, plain


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<@UBOT> hello", "hello"),
        ("<@UBOT|bulkhead>: hello", "hello"),
        ("ask <@UBOT> about it", "ask about it"),
        ("<@UBOT>", ""),
        ("<@UBOT2> hello", "<@UBOT2> hello"),
        ("<@U1|ann> in <#C1|sales>, <#C2|> and <#C3>", "<@U1> in <#C1>, <#C2> and <#C3>"),
        ("<!subteam^S1|@oncall> <!here> <!channel|channel>", "<@&S1> @here @channel"),
        ("on <!date^1700000000^{date}|14 November>", "on 14 November"),
        ("<https://example.com/?a=1&amp;b=2>", "https://example.com/?a=1&b=2"),
        ("<http://example.com|example.com>", "example.com"),
        ("<mailto:a@example.com|a@example.com>", "a@example.com"),
        ("<https://example.com|the plan>", "the plan (https://example.com)"),
        ("a &lt; b &amp;&amp; &amp;lt; &copy;", "a < b && &lt; &copy;"),
        ("<@UBOT> def f():\n    return  1", "def f():\n    return  1"),
    ],
)
def test_text_reads_as_it_was_typed(sent, typed):
    assert plain(sent, "UBOT") == typed


@given(st.text("<>&@|;ltgamp UBO"))
def test_typed_brackets_stay_text_and_mention_nobody(typed):
    sent = typed.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    assert plain(sent, "UBOT") == typed.strip()
    assert not mentions(sent, "UBOT")


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ("<@U1> can you look?", True),
        (" <!subteam^S1|@oncall> look", True),
        ("<@UBOT> ask <@U1>", False),
        ("ask <@U1>", False),
    ],
)
def test_only_an_opening_mention_addresses_another(sent, expected):
    assert opens_with_another(sent, "UBOT") is expected
