"""How each command changes a binding, and when that begins a new epoch."""

from dataclasses import dataclass, replace
from datetime import datetime

from bulkhead.routing.bindings import Admit, Binding, Hold, Respond, State, Target
from bulkhead.routing.envelopes import Readers
from bulkhead.routing.ids import CompartmentId, ProfileId
from bulkhead.routing.places import PlaceKind


@dataclass(frozen=True, slots=True)
class Moment:
    """When an edit is made, and the epoch it may begin: higher than any the tenant has had."""

    now: datetime
    epoch: int


TARGETS = {
    PlaceKind.THREAD: (Target.PARENT, Target.FIXED),
    PlaceKind.CHANNEL: (Target.FIXED, Target.PER_THREAD),
    PlaceKind.CATEGORY: (Target.PER_CHANNEL, Target.PER_THREAD, Target.FIXED),
    PlaceKind.SPACE: (Target.PER_CHANNEL, Target.PER_THREAD, Target.FIXED),
    PlaceKind.DMS: (Target.PER_PERSON,),
}
"""What each kind of place can have. The first is its default."""


def is_live(binding: Binding) -> bool:
    """Whether it has a profile and target of its own that a later `bind` keeps."""
    return binding.state in (State.ACTIVE, State.PAUSED) and binding.profile is not None


def bind(
    old: Binding,
    moment: Moment,
    *,
    profile: ProfileId,
    target: Target,
    compartment: CompartmentId | None = None,
    admit: Admit | None = None,
    respond: Respond | None = None,
    threads: bool | None = None,
    readers: Readers | None = None,
    served_before: bool = False,
) -> Binding:
    """`served_before` says that a wider binding has covered the place at some time."""
    kept = old if is_live(old) else Binding(place=old.place)
    new = replace(
        old,
        state=State.ACTIVE,
        hold=None,
        closed_in_chat=False,
        profile=profile,
        target=target,
        compartment=compartment,
        admit=admit or kept.admit,
        respond=respond or kept.respond,
        threads=kept.threads if threads is None else threads,
        readers=readers or old.readers,
        changed_at=moment.now,
    )
    if old.state is not State.CLOSED and _destination(old) == _destination(new):
        return new
    first_ever = old.epoch == 0 and old.state is not State.CLOSED and not served_before
    return replace(new, epoch=moment.epoch, history_from=None if first_ever else moment.now)


def close(old: Binding, moment: Moment, *, in_chat: bool) -> Binding:
    """The compartment stays on the record, so that `bind` can say how to get it back."""
    return replace(
        old, state=State.CLOSED, hold=None, closed_in_chat=in_chat, changed_at=moment.now
    )


def pause(old: Binding, now: datetime, hold: Hold) -> Binding:
    """A closed place stays closed, and one whose readers widened keeps that reason."""
    if old.state is State.CLOSED or old.hold is Hold.WIDENED:
        return old
    if old.hold is Hold.ADMIN and hold is Hold.ARCHIVED:
        return old  # Or unarchiving would undo the admin's pause.
    return replace(old, state=State.PAUSED, hold=hold, changed_at=now)


def resume(old: Binding, now: datetime) -> Binding:
    """Only `bind` lifts a pause that wider readers caused."""
    if old.state is not State.PAUSED or old.hold is Hold.WIDENED:
        return old
    state = State.ACTIVE if old.profile else State.INHERITS
    return replace(old, state=state, hold=None, changed_at=now)


def unmute(old: Binding) -> Binding:
    return replace(old, muted=False, handed_off_in=None)


def keep_pause(old: Binding, new: Binding) -> Binding:
    """For an edit that says nothing of a pause which `resume` would lift."""
    if old.hold in (Hold.ADMIN, Hold.ARCHIVED):
        return replace(new, state=State.PAUSED, hold=old.hold)
    return new


def inherit(old: Binding, moment: Moment) -> Binding:
    """Its readers stay on record, unless they may be out of date: then it starts as a new place."""
    outdated = old.state is State.CLOSED or old.hold is Hold.WIDENED
    new = Binding(
        place=old.place,
        readers=None if outdated else old.readers,
        muted=old.muted,
        handed_off_in=old.handed_off_in,
        epoch=old.epoch,
        history_from=old.history_from,
        changed_at=moment.now,
    )
    if old.state is not State.CLOSED and _destination(old) == _destination(new):
        return new
    return replace(new, epoch=moment.epoch, history_from=moment.now)


def observe_readers(old: Binding, readers: Readers, now: datetime) -> Binding:
    """Record who reads a channel, or pause it if more people do than before."""
    if old.readers and readers.wider_than(old.readers):
        return pause(old, now, Hold.WIDENED)
    return old if old.hold is Hold.WIDENED else replace(old, readers=readers)


def _destination(binding: Binding) -> tuple[Target | None, CompartmentId | None] | None:
    """Where its messages go, or `None` if that is for a wider place to say."""
    if not is_live(binding) or binding.target is Target.PARENT:
        return None
    return binding.target, binding.compartment
