"""Erasing and offboarding somebody who has, or had, a link or a door."""

from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.decisions import Reason
from tests.e2e.identity.steps import door_of, link, someone, unlink
from tests.e2e.leaving.steps import confirmed, erase_from_the_shell, still_stored
from tests.e2e.lifecycle.steps import admin


async def test_an_account_neither_erases_nor_stays_in_a_compartment_that_it_has_lost(both):
    keeper, borrower = await someone(both.discord, "juniper"), await someone(both.slack)
    await link(keeper, borrower)
    await both.slack.ask(borrower.user, borrower.dm, "quokka")
    assert "Erase your own" in await borrower.command("erase")

    await admin(both.slack, "space suspend", space=both.discord.space)
    assert REFUSALS[Reason.LINK_SUSPENDED] in await borrower.command("erase")
    await admin(both.slack, "space resume", space=both.discord.space)

    await unlink(borrower)
    await erase_from_the_shell(both.slack, person=borrower.account)
    assert still_stored(both.slack, "juniper", "quokka", borrower.user.name) == ["juniper"]


async def test_offboarding_takes_both_accounts_both_compartments_and_the_door(both):
    slack = both.slack
    keeper, borrower = await someone(both.discord, "juniper"), await someone(slack, "larch")
    await link(keeper, borrower)
    door = await door_of(slack, borrower.user)
    assert (await slack.ask(borrower.user, door, "quokka")).saw("juniper")
    await admin(slack, "person rename", person=keeper.account, to="wombat")
    theirs = ["juniper", "larch", "quokka", "wombat", keeper.user.name, borrower.user.name]
    assert still_stored(slack, *theirs) == theirs

    leaving = {"person": "wombat", "data": "erase"}
    await confirmed(slack, slack.admin, slack.chat.general, "person offboard", **leaving)

    assert still_stored(slack, *theirs) == []
    assert not (await slack.send(borrower.user, door)).prompts
    for side in (keeper, borrower):
        assert not (await side.world.send(side.user, side.dm)).prompts
