"""Walks a chain of places to the binding that applies there, whoever is speaking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from bulkhead.routing.bindings import Admit, Binding, Hold, Respond, Slot, State, Target
from bulkhead.routing.decisions import Reason
from bulkhead.routing.places import Place, PlaceKind


@dataclass(frozen=True, slots=True)
class Route:
    nearest: Binding
    """Gives the profile."""
    supplier: Binding
    """Gives the compartment. It differs from `nearest` for a thread that follows its parent."""
    walked: tuple[Binding, ...]
    """Every record that the outcome rests on, nearest first."""

    @property
    def admit(self) -> Admit:
        return self.nearest.admit or self.supplier.admit or Admit()

    @property
    def respond(self) -> Respond | None:
        return self.nearest.respond or self.supplier.respond

    @property
    def is_personal(self) -> bool:
        return self.supplier.target in (Target.PER_PERSON, Target.DOOR)

    @property
    def is_muted(self) -> bool:
        return self.walked[0].muted or self.walked[0].handed_off_in == self.epoch

    @property
    def epoch(self) -> int:
        return max(binding.epoch for binding in self.walked)

    @property
    def history_from(self) -> datetime | None:
        return max((b.history_from for b in self.walked if b.history_from), default=None)

    @property
    def changed_at(self) -> datetime | None:
        return max((b.changed_at for b in self.walked if b.changed_at), default=None)

    @property
    def slot(self) -> Slot | None:
        """Where the compartment belongs, if this route makes one for each channel or thread."""
        if self.supplier.target not in (Target.PER_CHANNEL, Target.PER_THREAD):
            return None
        covering = self.walked
        if self.supplier.target is Target.PER_CHANNEL:
            covering = tuple(b for b in covering if b.place.kind is not PlaceKind.THREAD)
        return Slot(covering[0].place, self.supplier.place, max(b.epoch for b in covering))


def records_along(chain: Sequence[Place], bindings: Mapping[Place, Binding]) -> list[Binding]:
    return [bindings.get(place) or Binding(place=place) for place in chain]


def find_route(chain: Sequence[Place], bindings: Mapping[Place, Binding]) -> Route | Reason:
    """The nearest binding, or why there is none."""
    walked: list[Binding] = []
    nearest: Binding | None = None
    supplier: Binding | None = None
    for binding in records_along(chain, bindings):
        # A channel has a say over all its threads. Wider places count only when inherited from.
        if supplier and binding.place.is_wide:
            break
        if reason := _stoppage(binding):
            return reason
        walked.append(binding)
        if binding.state is State.ACTIVE:
            nearest = nearest or binding
            if binding.target is not Target.PARENT:
                supplier = supplier or binding
    if nearest is None or supplier is None:
        return Reason.UNBOUND
    return Route(nearest, supplier, tuple(walked))


def _stoppage(binding: Binding) -> Reason | None:
    if binding.state is State.CLOSED:
        return Reason.CLOSED
    if binding.state is State.PAUSED:
        return widening_of(binding) if binding.hold is Hold.WIDENED else Reason.PAUSED
    return None


def widening_of(binding: Binding) -> Reason:
    """Its owner reopens a private door that has new readers, and an admin any other channel."""
    return Reason.DOOR_EXPOSED if binding.target is Target.DOOR else Reason.WIDENED
