"""A compartment's staff place, as the tenant file and `compartment staff` set it."""

from typing import Annotated

from pydantic import Field

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.file_values import from_text
from bulkhead.gateway.contracts.options import NONE, TEAM, edit_team
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.contracts.sections import Applying, CompartmentFields, FileModel
from bulkhead.gateway.features.staff.queries import StaffPlace, StaffPlaces
from bulkhead.gateway.services.routes.written_places import read_place
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.places import Place, PlaceKind
from bulkhead.routing.roles import Role

ON, OFF = "on", "off"


def _read_staff_place(text: str) -> str:
    return text.strip() and str(read_place(text))


class StaffFields(FileModel):
    staff_place: Annotated[str, from_text(_read_staff_place)] | None = Field(
        default=None, description="The channel, read by staff alone, for review and handoff."
    )
    review: bool | None = Field(
        default=None, description="Whether an answer that outsiders would read waits for staff."
    )
    handoff: bool | None = Field(
        default=None, description="Whether the assistant or a client may call for a person."
    )


def _changed(old: StaffPlace | None, wanted: StaffFields, by: str) -> StaffPlace | None:
    review = (old is not None and old.review) if wanted.review is None else wanted.review
    handoff = (old is not None and old.handoff) if wanted.handoff is None else wanted.handoff
    place = old.place if old else None
    if wanted.staff_place is not None:
        place = Place.parse(wanted.staff_place) if wanted.staff_place else None
    if place is None:
        if review or handoff:
            raise Refusal("`review` and `handoff` need a staff place.")
        return None
    if place.kind is not PlaceKind.CHANNEL:
        raise Refusal("A staff place is one channel.")
    return StaffPlace(place=place, review=review, handoff=handoff, set_by=by)


def _written(staff: StaffPlace | None) -> dict[str, object]:
    return {
        "staff_place": staff and str(staff.place),
        "review": (staff and staff.review) or None,
        "handoff": (staff and staff.handoff) or None,
    }


def _checked(applying: Applying, old: StaffPlace | None, entry: StaffFields) -> StaffPlace | None:
    new = _changed(old, entry, applying.author)
    applying.check_enrolled(new.place.space if new and new != old else None)
    return new


def _check_alone(applying: Applying, entry: StaffFields) -> None:
    _checked(applying, None, entry)


def _apply(applying: Applying, opened: OpenCompartment, entry: StaffFields) -> list[str]:
    places = StaffPlaces(opened.tenant)
    old = places.of(opened.compartment.id)
    if (new := _checked(applying, old, entry)) != old:
        places.save(opened.compartment.id, new)
    return [name for name, value in _written(new).items() if value != _written(old)[name]]


async def set_staff(call: Call) -> Reply:
    switches = {
        name: call.values[name] == ON for name in ("review", "handoff") if name in call.values
    }
    wanted = StaffFields(staff_place=await _place_named(call), **switches)

    def work(stores: Stores, team: Compartment) -> Reply:
        places = StaffPlaces(stores.tenant)
        old = places.of(team.id)
        if (new := _changed(old, wanted, call.author)) != old:
            places.save(team.id, new)
        if new is None:
            return Reply(f"`{team.name}` has no staff place, and so no review or handoff.")
        is_theirs = call.confined_to in (None, new.place.space)
        return Reply(
            f"The staff place of `{team.name}` is "
            f"{call.name(new.place) if is_theirs else 'in another space'}. "
            f"Review is {ON if new.review else OFF}, and handoff is {ON if new.handoff else OFF}."
        )

    return await edit_team(call, work)


async def _place_named(call: Call) -> str | None:
    """The shell cannot ask a platform. Each post there is checked in any case."""
    if "place" not in call.values:
        return None
    if call.values["place"].casefold() == NONE:
        return ""
    found = await call.find_place()
    if call.caller and found.place.kind is PlaceKind.CHANNEL:
        if unfit := await call.platforms.unfit_for_staff(found.place):
            raise Refusal(f"{call.name(found.place)} cannot be a staff place: {unfit}.")
        if found.address and (obstacle := await call.platforms.obstacle(found.address)):
            raise Refusal(obstacle)
    return str(found.place)


COMPARTMENT_FIELDS = CompartmentFields(
    model=StaffFields,
    apply=_apply,
    dump=lambda opened: _written(StaffPlaces(opened.tenant).of(opened.compartment.id)),
    check_alone=_check_alone,
)

_OPTIONS = (
    TEAM,
    Option("place", f"`here`, a #channel that staff alone read, or `{NONE}`"),
    Option("review", "Whether answers that outsiders would read wait there", choices=(ON, OFF)),
    Option("handoff", "Whether the assistant or a client may call a person", choices=(ON, OFF)),
)
_SPEC = CommandSpec(
    "compartment staff", "Show or set a compartment’s staff place, review and handoff", _OPTIONS
)

COMMANDS = (Command(_SPEC, set_staff, Role.SPACE_ADMIN),)
