"""An approval names one call, works once, expires, and is decided by the right people."""

import pytest

from tests.e2e.tools.steps import OPS, client, define, press, requests, results, said, slack_only
from tests.rig import Answer, tool_call, until


def refunding(ticket="T-1"):
    return tool_call("tracker_refund", ticket=ticket)


async def asking(world, user, place, ticket="T-1"):
    turn = await world.send(user, place, "refund it", refunding(ticket))
    return turn, requests(world)[-1]


async def test_f7a_a_bystander_cannot_decide_and_the_asker_still_can(world, member, tracker):
    room = await client(world, "acme")
    turn, request = await asking(world, member, room, "T-1\u202e")
    assert '"ticket": "T-1\\u202e"' in request.text and not turn.answers

    assert "not yours to decide" in await press(world, world.person(), request, "Approve")
    assert not tracker.uses
    await world.restart()
    await press(world, member, request, "Approve")

    assert tracker.tickets("refund") == ["T-1\u202e"] and len(turn.answers) == 1
    assert not requests(world)
    assert f"approved by `{world.space}/{member.id}`" in await world.command(member, room, "why")


@slack_only
async def test_f7b_one_of_two_requests_is_pressed_twice(world, member, tracker):
    both = Answer(tool_calls=[("tracker_refund", {"ticket": ticket}) for ticket in ("R1", "R2")])
    room = await client(world, "acme")
    turn = await world.send(member, room, "refund both", both)
    first, second = requests(world)
    buttons = dict(second.buttons)

    await press(world, member, second, "Approve")
    second.buttons = buttons  # As a client shows it that has not caught up.
    assert "not waiting here" in await press(world, member, second, "Approve")

    assert tracker.tickets("refund") == ["R2"] and len(turn.prompts) == 1
    assert '"R1"' in await world.command(member, room, "tools pending")
    await press(world, world.admin, first, "Deny")
    assert tracker.tickets("refund") == ["R2"] and len(turn.answers) == 1
    assert "went well" in results(turn)[0] and "denied" in results(turn)[1]


@slack_only
async def test_it_cannot_be_approved_unseen_or_from_another_place(world, member, tracker):
    room, next_door = await client(world, "acme", "private"), await client(world, "globex")
    same_compartment = await world.channel("ops", compartment="acme")
    _, request = await asking(world, member, room)
    action = request.buttons["Approve"]["value"]

    assert "T-1" in await world.command(member, room, action)
    for place in (next_door, same_compartment):
        assert "No request" in await world.command(world.admin, place, "tools pending")
        denying = action.replace("approve", "deny")
        assert "not waiting here" in await world.command(world.admin, place, denying)

    await world.settled()
    assert not tracker.uses
    await press(world, member, request, "Approve")
    assert tracker.uses


@slack_only
@pytest.mark.parametrize("ending", ["message", "stop", "deletion", "rebinding", "denial"])
async def test_it_ends_with_what_it_rested_on(world, member, tracker, ending):
    room = await client(world, "acme")
    turn, request = await asking(world, member, room)

    match ending:
        case "message":
            await world.ask(world.person(), request.place, "never mind")
            assert "withdrew my request to run `tracker_refund`" in said(turn)
        case "stop":
            await world.command(member, room, "stop")
            await world.settled()
            assert "Stopped." in said(turn)
        case "deletion":
            await world.chat.delete(turn.message)
        case "rebinding":
            await world.command(world.admin, room, "unbind")
            await world.command(world.admin, room, "bind", profile="ops", compartment="acme")
        case "denial":
            await world.command(world.admin, room, "tools limit tracker_refund deny")
    await world.settled()
    await press(world, member, request, "Approve")

    assert not tracker.uses


@slack_only
@pytest.mark.settings(approval_minutes=0.005)
async def test_it_expires(world, member, tracker):
    turn = await world.send(member, await client(world, "acme"), "", refunding())

    await until(lambda: "Nobody decided in time" in said(turn), 30)

    assert not tracker.uses and len(turn.prompts) == 1


@slack_only
async def test_waiting_holds_no_worker_and_does_not_go_stale(world, member, tracker, monkeypatch):
    monkeypatch.setattr("bulkhead.gateway.base.limits.TURNS_IN_A_COMPARTMENT", 1)
    await world.restart()
    room = await client(world, "acme")
    turn, request = await asking(world, member, room)

    await world.ask(member, room, "something else")
    with world.db.transaction() as tx:
        tx._connection.exec_driver_sql("UPDATE inbox SET sent_at = '2020-01-01 00:00:00.000000'")
    await press(world, member, request, "Approve")

    assert len(turn.answers) == 1


@slack_only
async def test_named_approvers_alone_decide(world, member, tracker):
    approver = world.person()
    define(world, tracker, profile=f'{OPS}approvers = ["{world.space}/{approver.id}"]')
    _, request = await asking(world, member, await client(world, "acme"))

    for other in (member, world.admin):
        assert "not yours to decide" in await press(world, other, request, "Approve")
    assert not tracker.uses
    await press(world, approver, request, "Approve")

    assert tracker.tickets("refund") == ["T-1"]


async def test_where_outsiders_read_staff_are_asked_in_private(world, tracker):
    if world.chat.platform == "slack":
        guest = world.person("guest", guest=True)
    else:
        world.apply(head=f'staff_roles = ["{world.chat.add_role("staff").id}"]')
        guest = world.person("guest")
    room = await client(world, "acme", admit="guests")
    turn, request = await asking(world, guest, room, "T-secret")

    assert request.only_for is world.admin or request.place is world.chat.dm_channel(world.admin)
    in_the_open = [post.text for post in turn.posts if not post.only_for]
    assert "I have asked staff" in in_the_open[0] and "T-secret" not in str(in_the_open)
    assert "No request" in await world.command(guest, room, "tools pending")
    request.only_for = None  # As if the outsider had got hold of its buttons.
    assert "not yours to decide" in await press(world, guest, request, "Approve")
    assert not tracker.uses

    await press(world, world.admin, request, "Approve")
    assert tracker.tickets("refund") == ["T-secret"] and len(turn.answers) == 1


@slack_only
async def test_a_stopped_turn_says_what_happened_and_what_is_unknown(world, member, tracker):
    allowed = '[profiles.ops]\ntools = { "tracker_*" = "allow" }'
    define(world, tracker, profile=allowed)
    room = await client(world, "acme")

    def hang(prompt):
        tracker.answering.clear()
        return tool_call("tracker_wipe", ticket="T-2")

    world.model.script(refunding(), hang)
    turn = await world.say(member, room)
    await until(lambda: tracker.tickets("wipe"), 60)
    await world.command(member, room, "stop")
    await world.settled()

    assert "This did happen: `tracker_refund`." in said(turn)
    assert "please check: `tracker_wipe`." in said(turn)
