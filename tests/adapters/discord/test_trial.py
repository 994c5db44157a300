"""The calls that `bulkhead doctor` tries."""

from bulkhead.routing.places import Space
from tests.rig import Permission


async def test_a_lacking_permission_fails_only_in_a_channel_that_is_bound(bot, chat):
    async def tried(*bound, space=bot.space):
        await bot.caught_up()
        return await bot.adapter.try_calls(space, bound, groups=False)

    assert "posting" in (await tried()).answered
    chat.overwrite(chat.general, chat.bot_role, deny=Permission.SEND_MESSAGES)

    (failure,) = (await tried(chat.general.id)).failed
    assert failure.startswith("posting") and "403" in failure
    for trial in (await tried(), await tried(space=Space.parse("discord:78"))):
        assert not (trial.had_channel or trial.failed)
    assert not chat.posts
