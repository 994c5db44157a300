import pytest

from tests.databases import on_postgres_too
from tests.e2e.memory.steps import (
    id_in,
    listed,
    offers,
    press,
    private_thread,
    reader_of,
    searched,
    suggesting,
)
from tests.rig import Permission

slack_only = pytest.mark.only("slack")
discord_only = pytest.mark.only("discord")

FACT = "Reports go to zanzibar"


def staff_and_outsider(world):
    """On Discord, staff are the holders of a role."""
    if world.chat.platform == "slack":
        return world.person("staff"), world.person("guest", guest=True)
    role = world.chat.add_role("staff")
    world.apply(head=f'staff_roles = ["{role.id}"]')
    return world.person("staff", roles=[role]), world.person("guest")


async def test_an_offer_shows_text_evidence_and_readers_and_save_keeps_them(world, member):
    room = await world.channel(compartment="acme")
    turn = await world.ask(member, room, "send them east", suggesting(FACT, subject="project"))
    (offer,) = offers(world)
    assert reader_of(offer) is None and list(offer.buttons) == ["Save", "Dismiss"]
    assert FACT in offer.text and f"Evidence: {member.name} on" in offer.text
    assert "send them east" in offer.text and "place of compartment `acme`" in offer.text
    assert not (await world.ask(member, turn.place, "Where do reports go?")).saw("zanzibar")
    assert "zanzibar" not in await searched(world, member, room, "reports zanzibar")

    colleague = world.person()
    memory = id_in(await press(world, colleague, offer, "Save"), after="Saved as")

    assert not offers(world)
    assert (await world.ask(member, room, "Where do reports go?")).saw(FACT)
    shown = await world.command(member, room, "memory show", id=memory)
    assert f"project, inferred, suggested by the assistant and saved by {colleague.name}" in shown
    assert "trace `" in shown and "send them east" in shown


async def test_what_was_dismissed_is_erased_and_never_offered_again(world, member):
    room = await world.channel(compartment="acme")
    private = await world.channel(kind="private", compartment="acme")
    turn = await world.ask(member, room, "note it", suggesting(FACT))
    assert world.stored("zanzibar")

    assert "Dismissed" in await press(world, member, offers(world)[0], "Dismiss")

    assert not world.stored("zanzibar")
    for place in (turn.place, private):
        again = await world.ask(member, place, "and now?", suggesting(FACT.upper() + "."))
        assert "dismissed that before" in again.prompts[-1].tool_results[0]
        assert "zanzibar" not in again.prompts[0]
    assert not offers(world)


@on_postgres_too
async def test_where_outsiders_read_only_staff_see_and_decide_an_offer(world):
    staff, guest = staff_and_outsider(world)
    room = await world.channel(admit="guests")
    await world.ask(staff, room, "note it", suggesting("Invoices are monthly"))
    assert [reader_of(offer) for offer in offers(world)] == [staff]

    await world.ask(guest, room, "note it", suggesting(FACT))

    seen_by = {reader_of(post): post for post in world.chat.posts if FACT in post.text}
    assert staff in seen_by and set(seen_by) <= {staff, world.admin}
    assert "outsiders included" in seen_by[staff].text
    assert "Only staff" in await world.command(guest, room, "memory review")
    await press(world, staff, seen_by[staff], "Save")
    assert FACT in await listed(world, guest, room)


@slack_only
async def test_an_offer_is_private_if_guests_were_admitted_during_its_turn(world, member):
    room = await world.channel()
    with world.model.hold("note it") as gate:
        await world.say(member, room, "note it", suggesting(FACT))
        await gate.reached()
        await world.command(world.admin, room, "bind", profile="support", admit="guests")
    await world.settled()

    assert [reader_of(offer) for offer in offers(world)] == [member]


@slack_only
async def test_a_guest_cannot_press_an_offer_that_was_posted_before_they_came(world, member):
    room = await world.channel()
    await world.ask(member, room, "note it", suggesting(FACT))
    await world.command(world.admin, room, "bind", profile="support", admit="guests")

    for label in ("Save", "Dismiss"):
        reply = await press(world, world.person(guest=True), offers(world)[0], label)
        assert "Only staff" in reply

    assert "Saved" in await press(world, member, offers(world)[0], "Save")


@discord_only
async def test_an_offer_is_not_sent_to_staff_who_cannot_read_its_place(world, monkeypatch):
    staff, guest = staff_and_outsider(world)
    private, public = await world.channel(kind="private"), await world.channel()
    for room in (private, public):
        await world.ask(staff, room)
    world.chat.overwrite(private, guest, allow=Permission.VIEW_CHANNEL)
    await world.ask(guest, private, "note it", suggesting("Invoices are monthly"))
    assert staff in [reader_of(offer) for offer in offers(world)]

    world.chat.overwrite(private, staff, deny=Permission.VIEW_CHANNEL)
    thread = await private_thread(world, public, monkeypatch)
    for place in (private, thread):
        await world.ask(guest, place, "note it", suggesting(FACT))

    assert not world.chat.saw(FACT)
    assert FACT in await world.command(staff, thread, "memory review")


async def test_a_button_pressed_after_the_route_changed_does_nothing(world, member):
    room = await world.channel(kind="private", compartment="acme")
    await world.ask(member, room, "note it", suggesting(FACT))
    kept = await world.command(member, room, "remember", text="The fee is 40k")
    (offer,) = offers(world)

    await world.command(world.admin, room, "unbind")
    assert "switched off" in await press(world, member, offer, "Save")
    await world.command(world.admin, room, "bind", profile="support", compartment="globex")
    assert "not waiting here" in await press(world, member, offer, "Save")
    assert "no such memory" in await press(world, member, kept, "Share")
    assert "I remember nothing" in await listed(world, member, room)

    await world.command(world.admin, room, "bind", profile="support", compartment="acme")
    assert FACT in await world.command(member, room, "memory review")


@slack_only
async def test_review_goes_through_what_waits_here_and_each_is_decided_once(world, member):
    room = await world.channel(compartment="acme")
    private = await world.channel(kind="private", compartment="acme")
    await world.ask(member, private, "note it", suggesting("The merger is in June"))
    await world.ask(member, room, "note it", suggesting(FACT), suggesting("Lunch is at noon"))
    posted = offers(world)[-1]

    first = await world.command(member, room, "memory review")
    assert f"> {FACT}" in first and "1 more waiting" in first and "merger" not in first
    second = await press(world, member, first, "Skip")
    assert "Still to review: 1 suggestion" in await press(world, member, second, "Save")

    assert "not waiting here" in await press(world, member, posted, "Save")
    listing = await listed(world, member, room)
    assert "1 memory" in listing and "Lunch" in listing


@slack_only
async def test_typing_save_shows_the_offer_and_saves_nothing(world, member):
    dm = await world.dm(member)
    await world.ask(member, dm, "note it", suggesting(FACT, confidence="low"))
    suggestion = id_in(str(offers(world)[0].buttons["Save"]), after="memory save")

    reply = await world.command(member, dm, "memory save", id=suggestion)

    assert FACT in reply and "only you" in reply and "confidence is low" in reply
    assert "I remember nothing" in await listed(world, member, dm)


async def test_the_longest_offer_arrives_whole_with_its_buttons(world, member):
    room = await world.channel()
    refused, longest = suggesting("y" * 1001), suggesting("<&>*" * 250)

    turn = await world.ask(member, room, "*" * 500, refused, longest)

    assert "at most 1000 characters" in turn.prompts[-1].tool_results[0]
    assert "".join(post.text for post in turn.posts).count("&") >= 250
    assert "Saved" in await press(world, member, offers(world)[0], "Save")
