"""Bindings. Call `Tenants.begin_edit` before reading one that you will save."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Row

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.tenant import bindings
from bulkhead.gateway.db.walled import listed
from bulkhead.routing.bindings import Admit, Binding, Hold, Level, Respond, State, Target
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place, Space

_ALL = walled.select(bindings).order_by(bindings.c.place)
_ALONG = _ALL.where(bindings.c.place.in_(listed("places")))


class Bindings(TenantTopic):
    def at(self, place: Place) -> Binding:
        return self.along([place]).get(place) or Binding(place=place)

    def along(self, places: Collection[Place]) -> dict[Place, Binding]:
        rows = self._db.run(_ALONG, {"places": [str(place) for place in places]})
        return {binding.place: binding for binding in map(_binding, rows)}

    def set_up(self, space: Space | None = None) -> list[Binding]:
        """Those that do something, in the order of their places."""
        active = (bindings.c.state != State.INHERITS) | bindings.c.muted
        return self._where(active, *([bindings.c.space == str(space)] if space else []))

    def known(self, space: Space | None = None) -> list[Binding]:
        """Every record, also of the places that only inherit."""
        return self._where(*([bindings.c.space == str(space)] if space else []))

    def naming(self, compartment: CompartmentId) -> list[Binding]:
        """The open ones that name it."""
        is_open = bindings.c.state.in_([State.ACTIVE, State.PAUSED])
        return self._where(bindings.c.compartment_id == compartment, is_open)

    def places_of(self, compartment: CompartmentId) -> list[Place]:
        """Closed ones too."""
        return [each.place for each in self._where(bindings.c.compartment_id == compartment)]

    def within(self, channel: Place) -> list[Binding]:
        """A channel's record and its threads'."""
        same = (bindings.c.space == str(channel.space)) & (bindings.c.channel == channel.channel)
        return self._where(same)

    def wide(self, space: Space) -> list[Binding]:
        """The space's own record and its categories', removed ones included."""
        found = self._where(bindings.c.space == str(space), bindings.c.channel.is_(None))
        return [binding for binding in found if binding.place.is_wide]

    def name_roles(self, space: Space) -> bool:
        """Whether any of the space's admits by role or user group."""
        by_role = bindings.c.admit[("roles", 0)].as_string().is_not(None)
        query = _ALL.where(bindings.c.space == str(space), by_role).limit(1)
        return self._db.run(query).first() is not None

    def move(self, old: Place, new: Place) -> None:
        """Give a channel's bindings, and its threads', the channel's new id."""
        inside = (bindings.c.space == str(old.space)) & (bindings.c.channel == old.channel)
        for binding in self.within(old):
            self.save(replace(binding, place=replace(binding.place, channel=new.channel)))
        self._db.run(self._db.delete(bindings).where(inside))

    def save(self, binding: Binding) -> None:
        self.note(binding)
        Audit(self._db).record(
            AuditKind.ADMIN,
            "binding.set",
            place=binding.place,
            compartment=binding.compartment,
            state=binding.state,
            hold=binding.hold,
            profile=binding.profile,
            target=binding.target,
            admit=binding.admit and _admit_json(binding.admit),
            respond=binding.respond,
            threads=binding.threads,
            muted=binding.muted or None,
            template=binding.template,
            epoch=binding.epoch,
        )

    def note(self, binding: Binding) -> None:
        """Save what was only observed about a place, which is no change to audit."""
        admit, readers = binding.admit, binding.readers
        self._db.upsert(
            bindings,
            place=str(binding.place),
            space=str(binding.place.space),
            channel=binding.place.channel,
            state=binding.state,
            hold=binding.hold,
            closed_in_chat=binding.closed_in_chat,
            profile_id=binding.profile,
            target=binding.target,
            compartment_id=binding.compartment,
            admit=admit and _admit_json(admit),
            respond=binding.respond,
            threads=binding.threads,
            audience=readers and readers.audience,
            private=bool(readers and readers.private),
            muted=binding.muted,
            handed_off_in=binding.handed_off_in,
            template=binding.template,
            epoch=binding.epoch,
            history_from=binding.history_from,
            changed_at=binding.changed_at,
            bound_by=binding.bound_by,
            bound_at=binding.bound_at,
        )

    def _where(self, *conditions: ColumnElement[Any]) -> list[Binding]:
        return [_binding(row) for row in self._db.run(_ALL.where(*conditions))]


def _admit_json(admit: Admit) -> dict[str, Any]:
    return {"level": admit.level, "people": sorted(admit.people), "roles": sorted(admit.roles)}


def _admit(stored: dict[str, Any]) -> Admit:
    return Admit(Level(stored["level"]), frozenset(stored["people"]), frozenset(stored["roles"]))


def _binding(row: Row[Any]) -> Binding:
    return Binding(
        place=Place.parse(row.place),
        state=State(row.state),
        hold=row.hold and Hold(row.hold),
        closed_in_chat=row.closed_in_chat,
        profile=row.profile_id,
        target=row.target and Target(row.target),
        compartment=row.compartment_id,
        admit=row.admit and _admit(row.admit),
        respond=row.respond and Respond(row.respond),
        threads=row.threads,
        readers=row.audience and Readers(Audience(row.audience), row.private),
        muted=row.muted,
        handed_off_in=row.handed_off_in,
        template=row.template,
        epoch=row.epoch,
        history_from=row.history_from,
        changed_at=row.changed_at,
        bound_by=row.bound_by,
        bound_at=row.bound_at,
    )
