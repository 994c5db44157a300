"""`waiting`: what the compartments of a staff place have open, in case a post was missed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from bulkhead.adapters.commands import Button, CommandSpec, Reply
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.staff import NOT_FOR_YOU
from bulkhead.gateway.features.staff.open_work import answers_waiting, open_handoffs
from bulkhead.gateway.features.staff.queries import StaffPlaces
from bulkhead.gateway.features.staff.words import hand_back_button, where
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import is_staff

_MOST_LISTED = 10


@dataclass(frozen=True, slots=True)
class _Item:
    since: datetime
    words: str
    button: Button


def _items(seen_from: Space, stores: Stores, team: Compartment) -> list[_Item]:
    answers = [
        _Item(
            each.held_at,
            f"An answer for `{team.name}`, in {where(each.conversation, seen_from)}",
            Button("Show", f"review show {team.id} id={each.trace}"),
        )
        for each in answers_waiting(stores.tenant, stores.compartment)
    ]
    return answers + [
        _Item(
            each.made_at,
            f"A handoff for `{team.name}`, in {where(each.conversation, seen_from)}",
            hand_back_button(team.id, each.id),
        )
        for each in open_handoffs(stores.tenant, stores.compartment)
    ]


async def waiting(call: Call) -> Reply:
    chat = call.here
    here = Place.of_channel(chat.space, chat.location.channel)
    compartments = await call.read(lambda store: StaffPlaces(store).attended_from(here))
    if not (compartments and is_staff(call.tenant, chat.space, chat.speaker)):
        raise Refusal(NOT_FOR_YOU)
    items: list[_Item] = []
    for compartment in compartments:
        with suppress(Refusal):  # One that is suspended must not hide the others.
            items += await call.as_staff(compartment, partial(_items, chat.space))
    if not items:
        return Reply("Nothing waits for staff here.")
    oldest = dict(enumerate(sorted(items, key=lambda item: item.since)[:_MOST_LISTED], start=1))
    lines = [
        f"{n}. {item.words}, since {item.since:%Y-%m-%d %H:%M} UTC" for n, item in oldest.items()
    ]
    buttons = [replace(item.button, label=f"{item.button.label} {n}") for n, item in oldest.items()]
    heading = f"**{counted(len(items), 'thing')} for staff,** the oldest first:\n"
    return Reply("\n".join([heading, *lines]), tuple(buttons))


COMMANDS = (
    Command(CommandSpec("waiting", "In a staff place, list open reviews and handoffs"), waiting),
)
