"""`account accept` and `account leave`: a private channel as a door to one's own compartment."""

from dataclasses import replace

from bulkhead.adapters.commands import Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command
from bulkhead.gateway.contracts.confirming import confirming, insist_on_yes
from bulkhead.gateway.contracts.options import PLACE
from bulkhead.gateway.features.accounts.commands import PROCEED, account_verb
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.gateway.services.routes.describe import route_along
from bulkhead.routing import edits
from bulkhead.routing.bindings import Hold
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Conversation, Location
from bulkhead.routing.places import Place
from bulkhead.routing.private_doors import door_owner, leave_door, open_door
from bulkhead.routing.routes import Route

_NOT_ALONE = "A door must be a private channel that only you and I can read."
_NO_DMS = "A door is served as your DMs are, and those are not served here."


async def accept(call: Call) -> Reply:
    chat = call.here
    here = replace(chat.location, thread=None)
    if obstacle := await call.platforms.obstacle(chat.address):
        raise Refusal(obstacle)
    if here.kind is not Conversation.CHANNEL:
        raise Refusal(f"{_NOT_ALONE} Run this in one.")
    channel = Place.of_channel(chat.space, here.channel)
    if not await call.platforms.reads_alone(channel):
        raise Refusal(f"{_NOT_ALONE} {chat.space.traits.how_to_be_alone}".strip())
    question = [
        f"Make {call.name(channel)} a door to your personal compartment? I will answer you here "
        "and in its threads with all that I have from your DM: messages, memories, files and "
        "secrets. If anyone else is let in I pause, but they can read what is here by then.",
        chat.space.traits.who_reads_anyway,
    ]

    def work(change: Change) -> None:
        _open(change, call, here, channel)
        insist_on_yes(call, "\n\n".join(filter(None, question)))

    await call.edit(work)
    return Reply(
        f"{call.name(channel)} is now a door to your personal compartment. "
        "Write here as in your DM. `account leave` ends that."
    )


async def leave(call: Call) -> Reply:
    where = await call.find_place()
    channel = where.place.without_thread

    def work(change: Change) -> bool:
        moment, store = change.moment, change.store
        door = store.bindings.at(channel)
        if door_owner(door) != call.here.speaker.id:
            raise Refusal("That is no door of yours. `account show` lists them.")
        store.bindings.save(leave_door(door, moment))
        return isinstance(route_along(store, where.chain), Route)

    is_covered = await call.edit(work)
    then = "A team's assistant answers there now." if is_covered else "I will not answer there."
    return Reply(
        f"{call.name(channel)} no longer leads to your personal compartment, which keeps what "
        f"was said there. {then}"
    )


def _open(change: Change, call: Call, here: Location, channel: Place) -> None:
    moment, store = change.moment, change.store
    speaker, old = call.here.speaker, store.bindings.at(channel)
    if door_owner(old) != speaker.id:
        _check_unclaimed(change, call, here, channel)
    elif old.hold is Hold.ADMIN:
        raise Refusal(REFUSALS[Reason.PAUSED])
    dms = route_along(store, [Place.dms(channel.space)])
    if isinstance(dms, Reason) or not dms.admit.allows(speaker):
        raise Refusal(_NO_DMS)
    assert dms.nearest.profile is not None
    store.bindings.save(open_door(old, moment, speaker.id, dms.nearest.profile, here.readers))
    if reason := change.refusal_at(here):
        raise Refusal(REFUSALS[reason])


def _check_unclaimed(change: Change, call: Call, here: Location, channel: Place) -> None:
    """A member may not undo what an admin has set up or stopped, or take a team's place."""
    store = change.store
    route = route_along(store, here.chain)
    if isinstance(route, Reason) and route is not Reason.UNBOUND:
        raise Refusal("This channel is closed or paused, so it cannot be a door. Use a new one.")
    served = store.compartments.by_id(change.served_in(channel))
    serves_team = isinstance(route, Route) and any(not each.owner for each in served.values())
    if serves_team or any(map(edits.is_live, store.bindings.within(channel))):
        raise Refusal("This channel serves somebody else, so it cannot be a door. Use a new one.")


COMMANDS = (
    Command(
        account_verb("account accept", "Make this private channel a door to your own compartment"),
        confirming(accept, PROCEED),
    ),
    Command(account_verb("account leave", "Stop using a channel as your door", PLACE), leave),
)
