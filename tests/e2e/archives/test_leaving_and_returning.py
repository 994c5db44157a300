"""What is exported, erased and imported is recalled again, and does nothing by itself."""

import io
import os

from bulkhead.gateway.base import limits
from tests.archives.zips import described, entries_of, text_of
from tests.e2e.tools.steps import client, give, press, requests, results, slack_only
from tests.e2e.tools.test_schedules import MONDAYS, schedule
from tests.rig import tool_call

FERRY = {"timetable.txt": b"The ferry leaves from pier nineteen."}


@slack_only
async def test_export_erase_and_import_give_back_the_same_compartment(world, member, tracker, run):
    acme, globex = await client(world, "acme"), await client(world, "globex")
    world.apply("""
        blocks.notes = { text = "Acme pays late", readers = ["acme"] }
        blocks.release = { text = "Globex ships on Friday", readers = ["acme", "globex"] }
    """)
    await world.ask(world.person(), globex, "Our walrus is called Gus")
    first = await world.ask(member, acme, "Our mascot is a pangolin", files=FERRY)
    await world.ask(member, first.place, "", tool_call("tracker_lookup", ticket="T-1"))
    await world.command(member, acme, "remember", text="Invoices go to Lisbon")
    await schedule(world, member, acme, **MONDAYS)
    await world.send(member, acme, "refund it", tool_call("tracker_refund", ticket="T-2"))
    await run("export --compartment acme --out before.zip")
    request = requests(world)[-1]

    await run("erase --compartment acme --yes")
    assert not world.stored("pangolin")
    told = await run("import archive before.zip")
    await run("export --compartment acme --out after.zip")

    before, after = entries_of("before.zip"), entries_of("after.zip")
    for ours in ("pangolin", "pier nineteen", "Lisbon", "Acme pays late"):
        assert ours in text_of(before)
    for not_ours in ("globex", "walrus", globex.id, "acme-token", "You run the tracker"):
        assert not_ours.lower() not in text_of(before).lower()
    expected = described(before).replace('"running"', '"stopped"')
    assert described(after) == expected.replace('"pending"', '"withdrawn"')

    assert "/bulkhead bind PROFILE compartment=acme" in told
    await world.command(world.admin, acme, "bind", profile="ops", compartment="acme")
    give(world, "acme", "TRACKER_TOKEN", "another-token")
    search = tool_call("memory_search", query="ferry pier")
    again = await world.ask(member, acme, "What is our mascot?", search)
    assert again.saw("pangolin") and again.saw("Lisbon") and again.saw("Acme pays late")
    assert "pier nineteen" in results(again)[0]
    assert not (await world.ask(member, globex, "What is our mascot?")).saw("pangolin")
    await press(world, member, request, "Approve")
    assert tracker.tickets("refund") == []
    assert "It has stopped" in await world.command(member, acme, "schedule list")
    await world.chat.delete(first.message)
    await world.settled()
    assert not world.stored("pier nineteen")


async def test_a_person_gets_their_own_compartment_in_their_dm(world, member, run):
    other = world.person()
    dm, others, room = await world.dm(member), await world.dm(other), await world.channel()
    await world.ask(member, dm, "My locker code is plum")
    await world.ask(other, others, "My locker code is quince")
    await world.ask(member, room, "The team's code is sloe")

    assert "in your DM" in await world.command(member, room, "export")
    assert "I have sent" in await world.command(member, dm, "export")
    assert "wait a minute" in await world.command(member, dm, "export")

    (post,) = [post for post in world.chat.posts if post.files]
    text = text_of(entries_of(io.BytesIO(post.files[0].data)))
    assert post.channel is dm and "plum" in text
    assert "quince" not in text and "sloe" not in text and other.id not in text
    assert "compartment.export" in await run("audit export")


@slack_only
async def test_an_export_too_large_for_the_platform_is_not_sent(world, member, monkeypatch):
    dm = await world.dm(member)
    await world.ask(member, dm, "Keep this", files={"a.txt": os.urandom(6_000).hex().encode()})
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 5_000)

    assert "larger than the 5.0 kB" in await world.command(member, dm, "export")
    assert not [post for post in world.chat.posts if post.files]


@slack_only
async def test_an_imported_dm_goes_on_in_order_and_can_be_reset(world, member, run):
    dm, who = await world.dm(member), f"--person {world.space}/{member.id}"
    await world.ask(member, dm, "First comes plum")
    await world.ask(member, dm, "Then comes quince")
    await run(f"export {who} --out mine.zip")
    assert "already has a compartment" in await run("import archive mine.zip", status=1)

    async def come_back():
        await run(f"erase {who} --yes")
        assert "!reopen" in await run("import archive mine.zip")
        await world.command(member, dm, "reopen")

    await come_back()
    heard = str((await world.ask(member, dm, "Last comes sloe")).prompts[0].messages)
    assert heard.index("plum") < heard.index("quince") < heard.index("sloe")

    await come_back()
    await world.command(member, dm, "reset")
    assert not (await world.ask(member, dm, "Anything?")).saw("quince")
