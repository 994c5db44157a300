"""The tenant file's bindings, which are applied together with its compartments."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_file import NEEDS_QUOTES
from bulkhead.gateway.contracts.file_values import READERS, Folded, Name, WrittenPlace
from bulkhead.gateway.contracts.sections import (
    Applying,
    Dumping,
    FileModel,
    Leavers,
    Mentions,
    Section,
    without,
)
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.bindings.binder import PER, Binder, BindRequest
from bulkhead.gateway.features.bindings.compartment_section import (
    CompartmentChanges,
    CompartmentSection,
    dump_compartments,
)
from bulkhead.gateway.services.routes.admit import read_admit, written_admit
from bulkhead.gateway.services.routes.describe import describe_binding
from bulkhead.gateway.services.routes.written_places import check_people
from bulkhead.routing import edits
from bulkhead.routing.bindings import Admit, Binding, Hold, Profile, Respond, State
from bulkhead.routing.ids import ProfileId
from bulkhead.routing.places import Place, PlaceKind
from bulkhead.routing.private_doors import door_owner

_PER = {target: word for word, target in PER.items()}
_READERS = {readers: word for word, readers in READERS.items()}


def _admit(value: object) -> Admit:
    words: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(word, str) for word in words):
        raise ValueError(NEEDS_QUOTES)
    if not words:
        raise ValueError('it lists nobody. To admit nobody, write state = "closed"')
    try:
        return read_admit(" ".join(words))
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None


_Admit = Annotated[Admit, PlainValidator(_admit, json_schema_input_type=str | list[str])]


class BindingSection(FileModel):
    place: WrittenPlace = Field(
        description="SPACE, SPACE/dms, SPACE/category:ID, SPACE/CHANNEL or SPACE/CHANNEL/THREAD."
    )
    profile: Name | None = Field(default=None, description="The profile or team that answers.")
    compartment: Name | None = Field(
        default=None, description="One compartment for the whole place. A new name makes one."
    )
    per: Annotated[Literal["channel", "thread", "person"], Folded] | None = Field(
        default=None,
        description="In place of `compartment`: make one on first use for each of these.",
    )
    admit: _Admit | None = Field(
        default=None,
        description="Who may speak: members, guests, external, or a list of user:ID and role:ID.",
    )
    respond: Annotated[Respond, Folded] | None = Field(default=None, description="When it answers.")
    threads: bool | None = Field(
        default=None, description="On Discord, whether each question gets a thread."
    )
    template: str | None = Field(
        default=None,
        description="Sets up each compartment that it makes, and gives the fields left out here.",
    )
    state: Annotated[Literal["active", "paused", "closed", "door"], Folded] | None = Field(
        default=None,
        description="`door` leaves a person's private door as it is, and closes any other place.",
    )
    hold: Annotated[Literal["archived", "widened"], Folded] | None = Field(
        default=None, description="Why it is paused, if no admin paused it."
    )
    readers: Annotated[Literal["public", "private", "shared", "shared-private"], Folded] | None = (
        Field(default=None, description="Who reads the channel, if that is not yet on record.")
    )
    muted: bool | None = Field(
        default=None, description="Whether staff have taken over the thread."
    )

    @property
    def only_mutes(self) -> bool:
        return self.model_fields_set == {"place", "muted"}

    @model_validator(mode="after")
    def _lists_ids(self) -> Self:
        if self.admit:
            check_people(self.place.space, self.admit.people, self.admit.roles)
        return self

    @model_validator(mode="after")
    def _suits_its_place(self) -> Self:
        if self.hold and self.state != "paused":
            raise ValueError('`hold` goes with state = "paused"')
        if self.readers and self.place.kind is not PlaceKind.CHANNEL:
            raise ValueError("only a channel has `readers`")
        if self.muted and self.place.kind is not PlaceKind.THREAD:
            raise ValueError("only a thread can be `muted`")
        return self


class Places(FileModel):
    bindings: list[BindingSection] = Field(
        default=[], description="Which profile and compartment serve each place."
    )

    compartments: dict[Name, CompartmentSection] = Field(
        default={}, description="Settings of team compartments, by name."
    )


def _apply(applying: Applying, file: Places) -> None:
    store, plan, faults = applying.store, applying.plan, applying.faults
    compartments = CompartmentChanges(store, plan, applying)
    bindings = BindingChanges(store, applying.moment, applying.force, plan)
    for name, section in file.compartments.items():
        with faults.blaming(f"compartments.{name}"):
            applying.check_enrolled(section.space)
            compartments.compartment(name, section)
    places: set[Place] = set()
    for number, binding in enumerate(file.bindings, start=1):
        with faults.blaming(f"bindings[{number}] ({binding.place})"):
            if binding.place in places:
                raise Refusal("that place is in the file twice")
            places.add(binding.place)
            applying.check_enrolled(binding.place.space)
            bindings.apply(binding)
    if faults.lines:
        compartments.stand_in_for([*file.compartments, *(b.compartment for b in file.bindings)])
    for name, section in file.compartments.items():
        if section.made_for and section.made_by:
            with faults.blaming(f"compartments.{name}"):
                compartments.place(name, section.made_for, section.made_by)


@dataclass(frozen=True, slots=True)
class BindingChanges:
    store: TenantStore
    moment: edits.Moment
    force: bool
    plan: list[str]

    def apply(self, section: BindingSection) -> None:
        old = self.store.bindings.at(section.place)
        if section.state == "door" and door_owner(old):
            return
        if section.state in ("closed", "door"):
            new = old if old.state is State.CLOSED else edits.close(old, self.moment, in_chat=False)
        elif section.only_mutes:
            new = old
        elif (reason := _protection(old, section)) and not self.force:
            self.plan.append(f"! {old.place} is left as it is: {reason}. --force opens it.")
            return
        else:
            new = self._held(old, self._opened(old, section), section)
        if section.muted is not None:
            new = replace(new, muted=section.muted)
        if section.readers and new.readers is None:
            new = replace(new, readers=READERS[section.readers])
        if replace(new, changed_at=old.changed_at) != old:
            self.store.bindings.save(replace(new, changed_at=self.moment.now))
            self._note_change(old, new)

    def _opened(self, old: Binding, section: BindingSection) -> Binding:
        wish = BindRequest(
            place=section.place,
            profile=section.profile,
            compartment=section.compartment,
            per=section.per,
            admit=section.admit,
            respond=section.respond,
            threads=section.threads,
            template=section.template,
        )
        only_pauses = section.state == "paused" and wish == BindRequest(place=section.place)
        if only_pauses and old.state is not State.CLOSED:
            return old  # Also a place that inherits, and so has no profile to name.
        if door_owner(old):
            old = edits.close(old, self.moment, in_chat=False)
        binder = Binder(self.store, self.moment)
        new = binder.bind(old, wish)
        if binder.made:
            self.plan.append(f"+ compartment {binder.made.name}")
        return new

    def _held(self, old: Binding, new: Binding, section: BindingSection) -> Binding:
        hold = None
        if section.state == "paused":
            hold = Hold(section.hold or Hold.ADMIN)
        elif section.state is None and old.hold in (Hold.ADMIN, Hold.ARCHIVED):
            hold = old.hold
        if old.hold is Hold.WIDENED and hold is not Hold.WIDENED:
            new = replace(new, readers=None)  # Its next message says who reads it now.
        return replace(new, state=State.PAUSED, hold=hold) if hold else new

    def _note_change(self, old: Binding, new: Binding) -> None:
        line = f"binding {new.place}: {describe_binding(self.store, new)}"
        if old.state is State.INHERITS:
            self.plan.append(f"+ {line}")
        else:
            self.plan.append(f"~ {line} (was: {describe_binding(self.store, old)})")


def _protection(binding: Binding, section: BindingSection) -> str | None:
    if binding.state is State.CLOSED and binding.closed_in_chat:
        return "an admin closed it, or it was deleted"
    if door_owner(binding):
        return "it is one person's private door"
    if binding.hold is Hold.WIDENED and section.hold != "widened":
        return "more people read it than when it was bound"
    return None


def _dump(dumping: Dumping) -> None:
    profiles = {profile.id: profile for profile in dumping.store.profiles.all()}
    bindings = dumping.store.bindings.set_up()
    doors = {binding.place for binding in bindings if door_owner(binding)}
    for binding in bindings:
        if binding.place in doors:
            dumping.file.entry("bindings", {"place": str(binding.place), "state": "door"})
        elif binding.place.without_thread not in doors:
            dumping.file.entry(
                "bindings", {"place": str(binding.place)} | _written(dumping, profiles, binding)
            )


def _written(
    dumping: Dumping, profiles: Mapping[ProfileId, Profile], binding: Binding
) -> dict[str, Any]:
    if binding.state is State.CLOSED:
        return {"state": "closed", "muted": binding.muted or None}
    return {
        "profile": binding.profile and profiles[binding.profile].name,
        "compartment": binding.compartment and dumping.name(binding.compartment),
        "per": binding.target and _PER.get(binding.target),
        "admit": binding.admit and written_admit(binding.admit),
        "respond": binding.respond,
        "threads": binding.threads,
        "template": binding.template,
        "readers": binding.readers and _READERS.get(binding.readers),
        "state": "paused" if binding.state is State.PAUSED else None,
        "hold": None if binding.hold is Hold.ADMIN else binding.hold,
        "muted": binding.muted or None,
    }


def _mentions(file: Places) -> Mentions:
    return Mentions(
        compartments=file.compartments,
        bound=[(each.compartment, each.place) for each in file.bindings if each.compartment],
        made_for=[
            (name, each.made_for) for name, each in file.compartments.items() if each.made_for
        ],
    )


def _without_leavers(_store: TenantStore, file: Places, leavers: Leavers) -> Places:
    """An offboarded compartment's binding has a protection of its own."""
    bindings = [
        each
        for each in file.bindings
        if each.compartment not in leavers.erased or each.state in ("closed", "door")
    ]
    compartments = without(file.compartments, leavers.compartments)
    return file.model_copy(update={"bindings": bindings, "compartments": compartments})


def _stand_in(written: Any) -> dict[str, Any]:
    """It keeps its compartment, to which other sections may refer."""
    compartment = written.get("compartment") if isinstance(written, dict) else None
    return {"place": "slack:TUNREAD/dms", "compartment": compartment}


SECTION = Section(
    model=Places,
    apply=_apply,
    after=["profiles", "templates"],
    dump=_dump,
    dump_last=dump_compartments,
    mentions=_mentions,
    without_leavers=_without_leavers,
    stand_ins={"bindings": _stand_in, "compartments": lambda _: {}},
)
