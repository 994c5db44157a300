"""What `bulkhead init` asks, and what it does with the answers."""

from functools import partial

import pytest

from bulkhead.adapters.errors import Misconfigured
from bulkhead.adapters.slack.questions import connect
from bulkhead.adapters.spec import Found
from tests.adapters.slack.harness import app_of, space_of
from tests.adapters.terminal import Operator

CONNECT = ("Connect a Slack workspace?", True)


async def test_after_a_refusal_both_tokens_are_asked_for_anew(slack):
    operator = Operator(
        CONNECT,
        ("Try again?", True),
        ("Bot token", slack.bot_token),
        ("App-level token", slack.app_token),
    )

    found = await operator.goes_through(partial(connect, app_of(slack, bot_token="xoxb-wrong")))

    assert found == [Found(space_of(slack), "Rig")]
    assert "SLACK_BOT_TOKEN does not work" in operator.shown
    assert operator.saved == {
        "SLACK_BOT_TOKEN": slack.bot_token,
        "SLACK_APP_TOKEN": slack.app_token,
    }


@pytest.mark.parametrize("mode", [{"signing_secret": "a" * 32}, {"client_id": "1.2"}])
async def test_a_mode_that_needs_a_public_address_asks_for_that_first(slack, mode):
    app, operator = app_of(slack, bot_token="", app_token="", **mode), Operator(CONNECT)

    with pytest.raises(Misconfigured, match="BULKHEAD_PUBLIC_URL"):
        await operator.goes_through(partial(connect, app))

    assert not (operator.shown or operator.saved)
