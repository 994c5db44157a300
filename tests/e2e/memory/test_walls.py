import pytest

from tests.e2e.memory.steps import (
    NO_SUCH_MEMORY,
    id_in,
    listed,
    press,
    private_thread,
    remember,
    searched,
)

slack_only = pytest.mark.only("slack")


async def assert_out_of_reach(world, user, place, memory, word):
    """Each verb answers just as it does for what never existed, and no prompt has it."""
    for verb, more in {"show": {}, "forget": {}, "share": {}, "edit": {"text": "Mine"}}.items():
        reply = await world.command(user, place, f"memory {verb}", id=memory, **more)
        assert reply.startswith(NO_SUCH_MEMORY), verb
    assert "I remember nothing" in await listed(world, user, place)
    assert "I found nothing" in await world.command(user, place, "memory search", query=word)
    turn = await world.ask(user, place, "What is the code name?")
    assert not turn.saw(word)
    assert word not in await world.command(user, turn.place, "why")


async def assert_in_reach(world, user, place, memory, word):
    assert word in await world.command(user, place, "memory show", id=memory)
    assert (await world.ask(user, place, "What is the code name?")).saw(word)


@slack_only
async def test_a_memory_serves_its_compartment_and_no_other(world, member):
    ours, also_ours = [await world.channel(compartment="acme") for _ in range(2)]
    memory = await remember(world, member, ours, "The code name is juniper")

    await assert_out_of_reach(world, world.admin, await world.channel(), memory, "juniper")
    await assert_in_reach(world, world.person(), also_ours, memory, "juniper")


async def test_f5a_a_note_saved_by_dm_reaches_no_other_person_and_no_channel(world, member):
    mine = await world.dm(member)
    memory = await remember(world, member, mine, "The code name is juniper")

    await assert_out_of_reach(world, world.admin, await world.dm(world.admin), memory, "juniper")
    await assert_out_of_reach(world, member, await world.channel(), memory, "juniper")
    await assert_in_reach(world, member, mine, memory, "juniper")
    assert "(person, " in await listed(world, member, mine)
    assert "has no policy" in await world.command(member, mine, "memory policy")


@slack_only
async def test_f5b_a_word_in_one_persons_history_gives_another_no_hit_and_no_count(world, member):
    other = world.person()
    mine, theirs = await world.dm(member), await world.dm(other)
    await world.ask(member, mine, "juniper closes on Monday")

    assert "Monday" in await searched(world, member, mine, "juniper")
    assert await searched(world, other, theirs, "juniper") == "Nothing was found."


async def test_a_private_channels_memory_stays_there_until_share_is_pressed(world, member):
    public = await world.channel(compartment="acme")
    private = await world.channel(kind="private", compartment="acme")
    draft = await remember(world, member, private, "The code name is larch")
    memory = id_in(
        await world.command(member, private, "memory edit", id=draft, text="Code name: juniper")
    )
    await assert_in_reach(world, member, private, memory, "juniper")

    offer = await world.command(member, private, "memory share", id=memory)
    assert "juniper" in offer and "everyone in every place of compartment" in offer
    await assert_out_of_reach(world, member, public, memory, "juniper")

    shared = id_in(await press(world, member, offer, "Share"), after="Shared as")
    await assert_in_reach(world, member, public, shared, "juniper")
    assert "larch" in await world.command(member, private, "memory show", id=shared)
    assert "larch" not in await world.command(member, public, "memory show", id=shared)


@slack_only
async def test_a_correction_made_in_private_cannot_get_out(world, member):
    public = await world.channel(compartment="acme")
    private = await world.channel(kind="private", compartment="acme")
    memory = await remember(world, member, public, "The fee is 40k")

    reply = await world.command(member, private, "memory edit", id=memory, text="The fee is 55k")

    assert "edit it out there" in reply
    assert "40k" in await listed(world, member, private) and not world.stored("55k")


@pytest.mark.only("discord")
async def test_a_private_threads_memory_does_not_reach_its_channel(world, member, monkeypatch):
    room = await world.channel()
    thread = await private_thread(world, room, monkeypatch)
    memory = await remember(world, member, thread, "The code name is juniper")

    await assert_in_reach(world, member, thread, memory, "juniper")
    await assert_out_of_reach(world, member, room, memory, "juniper")


@slack_only
async def test_a_guest_changes_only_their_own_and_nothing_under_a_staff_policy(world, member):
    room, guest = await world.channel(admit="guests"), world.person(guest=True)
    ours = await remember(world, member, room, "The fee is 40k")
    theirs = await remember(world, guest, room, "We pay in May")
    assert "outsiders included" in await world.command(member, room, "memory show", id=ours)
    assert "Only staff, or whoever" in await world.command(guest, room, "memory forget", id=ours)
    theirs = id_in(await world.command(guest, room, "memory edit", id=theirs, text="In June"))

    assert "Only an admin" in await world.command(member, room, "memory policy staff")
    for _ in range(2):
        assert "version 2" in await world.command(world.admin, room, "memory policy staff")

    for typed in (
        "remember We pay never",
        f"memory edit {theirs} Never",
        f"memory forget {theirs}",
    ):
        assert "Only staff can change" in await world.command(guest, room, typed)
    await remember(world, member, room, "Staff still write")
    assert "3 memories" in await listed(world, guest, room)
    thread = (await world.ask(member, room)).place
    assert "memory policy version 2" in await world.command(member, thread, "why")


@slack_only
async def test_someone_who_is_not_admitted_reads_and_writes_nothing(world, member):
    room, guest = await world.channel(), world.person(guest=True)
    memory = await remember(world, member, room, "The fee is 40k")

    verbs = ["list", "search fee", "review", "policy", f"show {memory}", f"forget {memory}"]
    for typed in ["remember The fee is 1k", *(f"memory {verb}" for verb in verbs)]:
        assert "not set up to answer you" in await world.command(guest, room, typed)

    assert "1 memory" in await listed(world, member, room)
