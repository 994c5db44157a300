"""An outside effect happens at most once, and one in doubt is reported."""

from contextlib import suppress

from bulkhead.api import NoAnswer
from bulkhead.gateway.engine.turns import endings
from tests.e2e.delivery.support import forever, outcome, own_core, slack_only, texts, until

pytestmark = [own_core, slack_only]

IN_DOUBT = "I do not know whether this took effect, so please check: `refund`."


class Bank:
    def __init__(self):
        self.refunds = 0

    async def refund(self):
        self.refunds += 1
        return f"receipt {self.refunds}"

    async def refund_and_hang(self):
        await self.refund()
        await forever()

    async def refund_and_fail(self):
        await self.refund()
        raise ConnectionError


async def test_a_resumed_run_gets_the_result_of_an_effect_that_is_done(world, member, core):
    bank, receipts = Bank(), []

    @core
    async def answer(scope, turn):
        receipts.append(await turn.effect("refund", bank.refund))
        if len(receipts) == 1:
            await forever()
        return f"Refunded: {receipts[-1]}"

    asked = await world.say(member, await world.dm(member))
    await until(lambda: receipts)
    await world.restart()

    assert await outcome(asked) == ["Refunded: receipt 1"] and bank.refunds == 1
    assert texts(await world.send(member, asked.place)) == ["Refunded: receipt 2"]


async def test_an_effect_cut_off_by_a_crash_is_reported_and_not_repeated(world, member, core):
    bank = Bank()
    core(lambda scope, turn: turn.effect("refund", bank.refund_and_hang))
    asked = await world.say(member, await world.dm(member))
    await until(lambda: bank.refunds)

    await world.restart()

    (notice,) = await outcome(asked)
    assert endings.INTERRUPTED in notice and IN_DOUBT in notice and bank.refunds == 1


async def test_an_effect_that_raises_is_not_repeated_with_its_turn(world, member, core):
    bank = Bank()
    core(lambda scope, turn: turn.effect("refund", bank.refund_and_fail))

    (notice,) = texts(await world.send(member, await world.dm(member)))

    assert IN_DOUBT in notice and bank.refunds == 1


async def test_a_core_cannot_retry_an_effect_in_doubt(world, member, core):
    bank = Bank()

    @core
    async def answer(scope, turn):
        with suppress(ConnectionError):
            await turn.effect("refund", bank.refund_and_fail)
        return await turn.effect("refund", bank.refund)

    (notice,) = texts(await world.send(member, await world.dm(member)))

    assert IN_DOUBT in notice and bank.refunds == 1


async def test_an_answer_that_passes_over_an_effect_in_doubt_gets_a_warning(world, member, core):
    @core
    async def answer(scope, turn):
        with suppress(ConnectionError):
            await turn.effect("refund", Bank().refund_and_fail)
        return "All done."

    assert texts(await world.send(member, await world.dm(member))) == ["All done.", IN_DOUBT]


async def test_a_turn_that_fails_says_what_it_had_done(world, member, core):
    @core
    async def answer(scope, turn):
        await turn.effect("refund", Bank().refund)
        raise NoAnswer("no words")

    (notice,) = texts(await world.send(member, await world.dm(member)))

    assert endings.FAILED in notice and "This did happen: `refund`." in notice


async def test_a_reset_is_quiet_except_about_an_effect_under_way(world, member, core):
    bank, dm = Bank(), await world.dm(member)
    core(lambda scope, turn: turn.effect("refund", bank.refund_and_hang))
    asked = await world.say(member, dm)
    await until(lambda: bank.refunds)

    await world.command(member, dm, "reset")
    await world.settled()

    assert [post.text for post in asked.posts if not post.only_for] == [IN_DOUBT]
