"""Applies a tenant file's bindings."""

from dataclasses import dataclass, replace

from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.bindings.binder import Binder, Wish
from bulkhead.gateway.operations.tenant_file.model import READERS, BindingSection
from bulkhead.gateway.services.routes.describe import describe_binding
from bulkhead.routing import edits
from bulkhead.routing.bindings import Binding, Hold, State
from bulkhead.routing.private_doors import door_owner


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
        wish = Wish(
            place=section.place,
            profile=section.profile,
            compartment=section.compartment,
            per=section.per,
            admit=section.admit,
            respond=section.respond,
        )
        only_pauses = section.state == "paused" and wish == Wish(place=section.place)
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
