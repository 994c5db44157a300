"""The calls that `bulkhead doctor` tries."""

from tests.adapters.slack.harness import space_of


async def test_user_groups_are_tried_only_where_a_binding_needs_them(slack, adapter):
    slack.fail("usergroups.list", 200, error="missing_scope")

    without = await adapter.try_calls(space_of(slack), (), groups=False)
    (failure,) = (await adapter.try_calls(space_of(slack), (), groups=True)).failed

    assert without.had_channel and not without.failed
    assert "usergroups.list" in failure and "missing_scope" in failure


async def test_a_bot_that_is_in_no_channel_says_so_and_fails_nothing(slack, adapter):
    slack.general.joined = False

    trial = await adapter.try_calls(space_of(slack), (), groups=False)

    assert not (trial.had_channel or trial.failed or slack.called("chat.*"))
