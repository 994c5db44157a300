"""Two accounts of one person use one compartment, and nobody else can arrange that."""

from bulkhead.gateway.engine.turns import endings
from tests.databases import on_postgres_too
from tests.e2e.identity.steps import link, question_to, someone, unlink
from tests.e2e.tools.steps import requests
from tests.e2e.tools.test_schedules import fall_due, schedule, timer_of
from tests.rig import tool_call

MONDAYS = {"cron": "0 9 * * MON", "timezone": "UTC"}


async def test_linked_accounts_use_the_picked_compartment_and_get_their_own_back(both):
    work = await someone(both.slack, "My desk is 4B", both.slack.admin)
    play = await someone(both.discord, "My guild is Ravens")
    neighbour = await someone(both.discord)
    assert await play.knows("Ravens") and not await play.knows("4B")

    await link(work, play)
    await play.command("remember", text="My train is at six")

    asked = await play.world.ask(play.user, play.dm, "", tool_call("read_channel"))
    assert asked.saw("4B") and not asked.saw("Ravens") and not asked.saw("hello")
    assert await work.knows("at six") and not await work.knows("Ravens")
    assert not await neighbour.knows("4B")
    assert work.account in await play.command("account show")
    assert "Only an admin" in await play.command("routes")
    assert "2 bindings" in await work.command("routes")

    await unlink(play)

    assert await play.knows("Ravens") and not await play.knows("at six")
    assert await work.knows("at six") and not await work.knows("Ravens")
    assert both.slack.chat.saw(f"unlinked by `{play.account}`")


async def test_a_code_that_is_seen_or_pasted_gives_nothing_away(both):
    owner = await someone(both.slack, "My desk is 4B")
    other = await someone(both.discord, "My guild is Ravens")
    code = await owner.new_code()
    assert not both.slack.stored(code.replace("-", "")) and not both.slack.stored(code)

    warning = await other.command("account link", code=code)
    assert owner.account in warning and owner.user.name in warning
    assert "is not linked" in await owner.command("account show")

    await other.press(warning, "That is me")
    question = await question_to(owner)
    assert other.account in question.text and other.account in await owner.command("account show")
    assert not await other.knows("4B") and not await owner.knows("Ravens")
    offer = question.buttons["Cancel"]["value"].split()[-1]
    assert "Only the button" in await owner.command("account confirm", id=offer)

    assert "Nothing was linked" in await owner.press(question, "Cancel")
    assert "does not work" in await other.command("account link", code=code)
    assert not await other.knows("4B")


@on_postgres_too
async def test_work_under_way_does_not_cross_when_a_link_is_made_or_removed(both):
    keeper, borrower = await someone(both.discord), await someone(both.slack)
    slack, user, dm = both.slack, borrower.user, borrower.dm
    own_job = await schedule(slack, user, dm, **MONDAYS)

    await link(keeper, borrower)

    assert await fall_due(slack, own_job) == [] and timer_of(slack, own_job) is None
    shared_job = await schedule(slack, user, dm, **MONDAYS)
    assert len(await fall_due(slack, shared_job)) == 1
    await slack.send(user, dm, "", tool_call("schedule_create", task="later", **MONDAYS))
    request = requests(slack)[-1]

    await unlink(keeper)

    assert "not waiting here" in await borrower.press(request, "Approve")
    assert await fall_due(slack, shared_job) == []
    assert "Cancelled" in await keeper.command("schedule cancel", id=shared_job)


async def test_an_answer_is_withheld_if_the_link_goes_while_it_is_written(both):
    keeper, borrower = await someone(both.discord, "My desk is 4B"), await someone(both.slack)
    await link(keeper, borrower)
    question = await keeper.command("account unlink")

    with both.slack.model.hold() as gate:
        asked = await both.slack.say(borrower.user, borrower.dm)
        assert "4B" in await gate.reached(1, 60)
        await both.discord.chat.click(keeper.user, question, "Confirm", timeout=30)
        await both.discord.heard()
    await both.slack.settled()

    assert not asked.answers and endings.WITHHELD in [post.text for post in asked.posts]
