"""A platform that fails its look-ups, or gives little of its history."""

from datetime import timedelta

import pytest

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.engine.intake import waiting
from tests.databases import on_postgres_too, one_process
from tests.e2e.delivery.support import discord_only, outcome, slack_only, texts, until
from tests.e2e.routing.steps import about
from tests.rig import slack_methods

GAP = "could not read back"
HISTORY = {"slack": "conversations.[hr]*", "discord": "GET /channels/*/messages"}


def calls(world, name):
    return [call for call in world.chat.calls if call.name == name]


def is_waiting(world, exchange):
    with world.db.transaction(read_only=True) as tx:
        found = tx.waiting.on(world.chat.platform)
    return exchange.message.id in [each.message.id for each in found]


async def unjudgeable_place(world, member):
    """A bound place where the member's next message needs a look-up, which now fails."""
    channel = await world.channel()
    if world.chat.platform == "slack":
        world.chat.fail("users.info", 503, times=10_000)
        return world.chat.dm_channel(member), "users.info"
    thread = await world.chat.open_thread(channel)
    await world.chat.archive(thread)
    await world.settled()
    world.chat.fail(f"GET /channels/{thread.id}", 503, times=10_000)
    return thread, f"GET /channels/{thread.id}"


@pytest.fixture
def few_history_calls(world, monkeypatch):
    """As for an app outside the Marketplace: 15 messages a call, and the next is refused."""
    page, used = slack_methods._page, set()

    def short_page(args, key, items, default=100):
        if key != "messages":
            return page(args, key, items, default)
        method = "conversations.replies" if args.get("ts") else "conversations.history"
        if method not in used:
            used.add(method)
            world.chat.fail(method, 429, retry_after=60, times=1000)
        return page(args | {"limit": 15}, key, items)

    monkeypatch.setattr(slack_methods, "_page", short_page)


@pytest.mark.parametrize("restart", [False, True])
async def test_messages_wait_unstored_and_are_answered_in_order(world, member, restart):
    place, _ = await unjudgeable_place(world, member)
    first, withdrawn, second = [await world.say(member, place, "juniper") for _ in range(3)]
    await until(lambda: is_waiting(world, second))
    assert not world.stored("juniper")

    if restart:
        await world.stop()
    await world.chat.delete(withdrawn.message)
    if not restart:
        await until(lambda: not is_waiting(world, withdrawn))
    world.chat.faults.clear()
    if restart:
        await world.start()

    assert await outcome(first) == [first.answer, second.answer]
    assert not is_waiting(world, first)


@on_postgres_too
async def test_a_long_wait_is_told_and_ends_in_a_refusal_that_names_the_call(
    world, member, monkeypatch
):
    place, call = await unjudgeable_place(world, member)
    monkeypatch.setattr(waiting, "_TOLD_AFTER", timedelta(0))
    asked = await world.say(member, place)
    await until(lambda: asked.posts)

    monkeypatch.setattr(waiting, "now", lambda: now() + timedelta(minutes=31))

    delayed, refused = await outcome(asked)
    assert "is waiting" in delayed and call in delayed
    assert "send it again" in refused and call in refused
    world.chat.faults.clear()
    await world.chat.redeliver(asked.message)
    await world.settled()
    assert not asked.prompts


@slack_only
async def test_a_limited_look_up_is_not_made_again_before_its_time(world):
    channel = await world.channel()
    await world.settled()
    before = len(calls(world, "users.info"))
    world.chat.fail("users.info", 429, retry_after=1)

    asked = [await world.say(world.person(), channel) for _ in range(2)]
    await until(lambda: all(each.answers for each in asked))

    limited, *later = calls(world, "users.info")[before:]
    assert limited.status == 429 and min(call.at for call in later) - limited.at >= 1


@slack_only
async def test_groups_are_looked_up_only_for_a_binding_that_names_one(world, member):
    chat, plain = world.chat, await world.channel()
    await world.ask(member, plain)
    assert not calls(world, "usergroups.list")

    oncall = chat.add_role("oncall")
    member.roles.append(oncall)
    chat.fail("usergroups.list", 200, error="fatal_error", times=10_000)
    by_group = await world.channel(admit=chat.mention(oncall))
    asked = await world.say(member, by_group)
    await until(lambda: is_waiting(world, asked))

    elsewhere = await world.say(member, plain)
    await until(lambda: elsewhere.answers)
    why = await world.command(member, by_group, "why")
    assert "is waiting" in why and "usergroups.list: fatal_error" in why

    chat.faults.clear()
    await until(lambda: asked.answers)
    assert not (await world.send(world.person(), by_group)).prompts


@slack_only
async def test_a_thread_is_read_as_far_as_slack_allows_and_both_are_told(
    world, member, few_history_calls
):
    thread = await world.chat.open_thread(await world.channel(), "about juniper")
    for number in range(20):
        await world.chat.say(member, thread, f"reply{number}.", mention=False)

    partly = await world.ask(member, thread)
    not_at_all = await world.ask(member, thread)

    assert partly.saw("juniper") and partly.saw("reply13.") and not partly.saw("reply19.")
    assert partly.saw("only the oldest") and "only the start" in texts(partly)[1]
    assert not_at_all.saw("did not give") and "could not read" in texts(not_at_all)[1]


@slack_only
@one_process
async def test_an_orderly_refresh_of_the_socket_reads_no_history(world, member):
    first = await world.ask(member, await world.channel())
    opened = len(calls(world, "apps.connections.open"))

    await world.chat.disconnect()
    await until(lambda: len(calls(world, "apps.connections.open")) > opened)
    await world.chat.ready()
    await world.ask(member, first.place, mention=False)

    assert not calls(world, "conversations.history")


async def test_first_messages_in_bound_places_are_read_back(world, member):
    bound, unbound = await world.channel(), await world.channel(None)
    old_thread = await world.chat.open_thread(bound)
    await world.settled()
    await world.stop()
    missed = [await world.say(member, place) for place in (bound, old_thread)]
    missed.append(await world.say(member, await world.chat.open_thread(bound)))
    elsewhere = await world.say(member, unbound)

    await world.start()
    await until(lambda: all(each.answers for each in missed))
    await world.settled()

    assert [len(each.answers) for each in missed] == [1, 1, 1] and not elsewhere.posts


async def test_a_channel_that_cannot_be_read_back_is_told(world, member):
    channel = await world.channel()
    await world.settled()
    await world.stop()
    missed = await world.say(member, channel)
    world.chat.fail(HISTORY[world.chat.platform], 503, times=1000)

    await world.start()

    (notice,) = await outcome(missed)
    assert GAP in notice


@slack_only
async def test_a_short_page_is_used_and_the_rest_reported(world, member, few_history_calls):
    channel = await world.channel()
    await world.settled()
    await world.stop()
    lost = await world.say(member, channel)
    for _ in range(15):
        await world.chat.say(member, channel, "chatter", mention=False)
    found = await world.say(member, channel)

    await world.start()
    await until(lambda: found.answers and any(GAP in text for text in texts(lost)))

    assert not lost.prompts


@discord_only
@pytest.mark.parametrize("while_down", [False, True])
async def test_a_moved_channel_brings_no_history_though_the_bot_never_spoke_there(
    world, member, while_down
):
    chat = world.chat
    acme, globex = chat.add_channel("acme", "category"), chat.add_channel("globex", "category")
    for category in (acme, globex):
        await about(world, category.id, "bind", profile="support", compartment=category.name)
    stays, moves = (chat.add_channel(name, category=acme) for name in ("stays", "moves"))
    threads = [await chat.open_thread(channel, "about juniper") for channel in (stays, moves)]
    await world.settled()

    if while_down:
        await world.stop()
    moves.parent = globex
    chat.announce(moves, "UPDATE")
    if while_down:
        await world.start()
    await world.settled()

    stayed, moved = [await world.ask(member, thread) for thread in threads]
    assert stayed.saw("juniper") and not moved.saw("juniper")
