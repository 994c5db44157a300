"""The engine's `Call`. The engine and operations get all of it, and features the narrow part."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from bulkhead.adapters.commands import Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.settings import Settings, load_settings
from bulkhead.gateway.contracts.command_services import CommandServices, Platforms
from bulkhead.gateway.contracts.commands import Call, Change, Command, Handler, Stores, Upload
from bulkhead.gateway.contracts.scopes import is_team_admin
from bulkhead.gateway.contracts.staff import StaffPost
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import AuditKind, acting_as
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands import places
from bulkhead.gateway.engine.commands.confirmations import Confirmations
from bulkhead.gateway.engine.commands.services import (
    RuntimePlatforms,
    RuntimeServices,
)
from bulkhead.gateway.engine.commands.uploads import attached_to
from bulkhead.gateway.services.resolution.decide import decide, record_readers
from bulkhead.gateway.services.resolution.lookups import Lookups, Presence
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.gateway.services.routes.describe import route_along
from bulkhead.gateway.services.routes.finding import team_meant
from bulkhead.gateway.services.routes.place_arguments import PlaceArgument
from bulkhead.routing.bindings import Compartment, Target
from bulkhead.routing.decisions import Decision, Reason, Routed
from bulkhead.routing.edits import Moment
from bulkhead.routing.envelopes import Location, Message
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Role
from bulkhead.routing.routes import Route
from bulkhead.routing.scope import Scope
from bulkhead.routing.suspensions import Subject, Unit, objection

if TYPE_CHECKING:  # They bring in the model library, which the shell's commands can do without.
    from bulkhead.gateway.engine.runtime import Runtime
    from bulkhead.gateway.engine.turns.dispatcher import Dispatcher

T = TypeVar("T")
Commands = Mapping[str, Command["UnscopedCall"]]
"""By verb."""

_NEEDS = {
    Role.SPACE_ADMIN: "an admin of this workspace or server",
    Role.TENANT_ADMIN: "a tenant admin",
}


@dataclass(frozen=True, slots=True)
class Running:
    """What chat and the console have, and the shell has not."""

    runtime: "Runtime"
    confirmations: Confirmations
    dispatcher: "Dispatcher | None" = None
    """The console has none."""


@dataclass(frozen=True, slots=True, kw_only=True)
class UnscopedCall(Call):
    db: Database
    running: Running | None = None
    precondition: "Callable[[Transaction, UnscopedCall], None] | None" = None
    """Raises if what the caller was looking at has changed since."""
    message: Message | None = None
    uploaded: Sequence[Upload] = ()

    async def carry_out(self, command: Command["UnscopedCall"]) -> Reply:
        """Raises `Refusal`, also if the caller's role is too low."""
        verb = command.spec.verb

        def record_denial(tx: Transaction) -> None:
            audit = tx.tenant(self.tenant.id).audit
            audit.record(AuditKind.PERMISSION, "command.deny", space=self.confined_to, verb=verb)

        with acting_as(self.author):
            if self.role < command.role:
                await self.db.write(record_denial)
                raise Refusal(f"Only {_NEEDS[command.role]} can run `{verb}`.")
            return await command.run(replace(self, verb=verb))

    def begin_edit(self, tx: Transaction) -> Moment:
        """Holds off the tenant's other edits, so the precondition stays true until the commit."""
        moment = tx.tenants.begin_edit(self.tenant.id)
        if self.precondition:
            self.precondition(tx, self)
        return moment

    async def read(self, work: Callable[[TenantStore], T]) -> T:
        return await self.db.read(lambda tx: work(tx.tenant(self.tenant.id)))

    async def edit(self, work: Callable[[Change], T]) -> T:
        return await self.db.write(lambda tx: work(TransactionChange(tx, self)))

    async def in_scope(self, work: Callable[[Stores, Scope], T]) -> T:
        def bound(tx: Transaction, scope: Scope) -> T:
            return work(self.stores(tx, scope.compartment), scope)

        return await in_scope(self, bound)

    async def in_team(
        self, name: str, work: Callable[[Stores, Compartment], T], *, missing: str
    ) -> T:
        def checked(tx: Transaction) -> T:
            self.begin_edit(tx)
            store = tx.tenant(self.tenant.id)
            team = team_meant(store, name)
            if team is None or not is_team_admin(self, team):
                raise Refusal(missing)
            held = store.suspensions.of(Subject(Unit.COMPARTMENT, team.id))
            if reason := objection(held, Unit.COMPARTMENT):
                raise Refusal(REFUSALS[reason])
            return work(self.stores(tx, team), team)

        return await self.db.write(checked)

    # These three import what brings in the model library, which the shell can do without.

    async def as_staff(self, compartment: str, work: Callable[[Stores, Compartment], T]) -> T:
        from bulkhead.gateway.engine.commands.staff import attended

        def checked(tx: Transaction) -> T:
            team = attended(tx, self, compartment)
            return work(self.stores(tx, team), team)

        return await self.db.write(checked)

    async def send_held(
        self, compartment: str, turn: int, text: str, take: Callable[[Stores], None]
    ) -> None:
        from bulkhead.gateway.engine.commands.staff import send_held

        await send_held(self, compartment, turn, text, take)

    async def hand_off(self, prepare: Callable[[Stores, Scope], StaffPost]) -> None:
        from bulkhead.gateway.engine.commands.staff import hand_off

        await hand_off(self, prepare)

    async def find_place(self) -> PlaceArgument:
        return await places.find_place(self, self.db, self.runtime.adapters if self.running else {})

    async def uploads(self) -> Sequence[Upload]:
        if self.message is None:
            return self.uploaded
        return await attached_to(self.message, self.runtime.adapter(self.message.address))

    async def keep_question(self, question: str) -> str:
        assert self.running
        return await self.running.confirmations.keep(self, question)

    async def act_on_yes(self) -> Reply:
        assert self.running, "the shell has no verb that only buttons carry"
        return await self.running.confirmations.act_on_yes(self)

    @property
    def settings(self) -> Settings:
        return self.runtime.settings if self.running else load_settings()

    @property
    def platforms(self) -> Platforms:
        return RuntimePlatforms(self.runtime, self)

    @property
    def services(self) -> CommandServices:
        return RuntimeServices(self.runtime, self)

    @property
    def runtime(self) -> "Runtime":
        assert self.running
        return self.running.runtime

    @property
    def dispatcher(self) -> "Dispatcher":
        assert self.running and self.running.dispatcher
        return self.running.dispatcher

    @property
    def lookups(self) -> Lookups:
        return self.runtime.lookups(self.here.address)

    @property
    def presence(self) -> Presence:
        return Presence(self.here.location, self.here.speaker)

    def stores(self, tx: Transaction, compartment: Compartment) -> Stores:
        key = CompartmentKey(self.tenant.id, compartment.id)
        return Stores(tx.tenant(key.tenant), tx.compartment(key), partial(self.begin_edit, tx))


class TransactionChange:
    def __init__(self, tx: Transaction, call: UnscopedCall) -> None:
        self._tx, self._call = tx, call
        self.store = tx.tenant(call.tenant.id)
        self.moment = call.begin_edit(tx)

    def spaces(self) -> list[Space]:
        return self._tx.tenants.spaces(self._call.tenant.id)

    def served_in(self, channel: Place) -> list[CompartmentId]:
        served = self._tx.inbox.served_in(channel)
        return [key.id for key in served if key.tenant == self._call.tenant.id]

    def note_visit(self) -> None:
        if chat := self._call.chat:
            self._tx.home_spaces.note(chat.space, chat.speaker.id)

    def record_readers(self, location: Location) -> None:
        record_readers(self._tx, self._call.tenant.id, location)

    def refusal_at(self, location: Location) -> Reason | None:
        chat = self._call.here
        assert location.space == chat.space
        decision = decide(
            self._tx, Presence(location, chat.speaker), None, self._call.runtime.apply_template
        )
        return None if isinstance(decision, Routed) else decision.reason


def reading(work: Callable[[Transaction, UnscopedCall], Reply]) -> Handler[UnscopedCall]:
    return lambda call: call.db.read(lambda tx: work(tx, call))


def editing(work: Callable[[Transaction, UnscopedCall], Reply]) -> Handler[UnscopedCall]:
    """It holds off the tenant's other edits."""

    def edit(tx: Transaction, call: UnscopedCall) -> Reply:
        call.begin_edit(tx)
        return work(tx, call)

    return lambda call: call.db.write(lambda tx: edit(tx, call))


async def in_scope(
    call: UnscopedCall, work: Callable[[Transaction, Scope], T], presence: Presence | None = None
) -> T:
    """Resolve and do `work` in one transaction. If it raises `Refusal`, nothing is changed."""

    def resolved(tx: Transaction) -> T:
        decision = decide_for(tx, call, presence or call.presence)
        if not isinstance(decision, Routed):
            raise Refusal(REFUSALS[decision.reason])
        return work(tx, decision.scope)

    return await call.db.write(resolved)


def is_above_threads(here: Location) -> bool:
    """Whether this is a channel whose conversations are all in its threads."""
    return here.answers_in_threads and here.thread is None


def decide_for(tx: Transaction, call: UnscopedCall, presence: Presence) -> Decision:
    if is_above_threads(presence.location):
        route = route_along(tx.tenant(call.tenant.id), presence.location.chain)
        if isinstance(route, Route) and route.supplier.target is Target.PER_THREAD:
            raise Refusal(
                "Each thread here has a compartment of its own. In the thread, mention me and "
                "write the command with `!` before it, as in `!whoami`."
            )
    decision = decide(tx, presence, None, call.runtime.apply_template)
    if isinstance(decision, Routed):
        tx.home_spaces.note(call.here.space, call.here.speaker.id)
    return decision


async def conversation_meant(call: UnscopedCall) -> Presence:
    """This conversation or, in a channel above its threads, the caller's latest one there."""
    chat = call.here
    if not is_above_threads(chat.location):
        return call.presence
    channel = Place.of_channel(chat.space, chat.location.channel)
    latest = await call.db.read(lambda tx: tx.inbox.latest_by(chat.speaker.id, channel))
    if latest is None:
        return call.presence
    return Presence(await call.lookups.location(latest.address, chat.speaker.id), chat.speaker)
