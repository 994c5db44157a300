"""What a job is handed for one due row: its compartment, resolved as a message would be."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from pydantic import ValidationError

from bulkhead.adapters.protocol import ReadsHistory
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.contracts.jobs import JobModel, ModelFailed, Served, Unserved
from bulkhead.gateway.contracts.tools import Arguments
from bulkhead.gateway.db.handle import CompartmentKey, new_id, now
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.unscoped.due_rows import JobRow, JobTable, take_row
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.models import Models
from bulkhead.gateway.engine.agent.request import Payer, Request
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.tools.built_in import declare
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher
from bulkhead.gateway.services.permissions.gate import Gate, gate_of
from bulkhead.gateway.services.prompt.entries import Entry
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.bindings import Profile
from bulkhead.routing.decisions import FirstUse, Routed
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import UserId

T = TypeVar("T")
A = TypeVar("A", bound=Arguments)

_CLOCKS_APART = timedelta(seconds=30)
"""A post in doubt is looked for from this long before its run, by the platform's clock."""


class DueRow:
    """Implements `DueRun`."""

    def __init__(
        self, runtime: Runtime, dispatcher: Dispatcher, table: JobTable, row: JobRow
    ) -> None:
        self._runtime, self._dispatcher, self._table = runtime, dispatcher, table
        self._address, self._user = Address.parse(row.address), UserId(row.user_id)
        self._compartment = CompartmentKey(row.tenant_id, row.compartment_id)
        self._epoch = row.epoch
        self.row = row
        self.settings = runtime.settings

    async def take(self) -> bool:
        return await self._runtime.db.write(lambda tx: take_row(tx, self._table, self.row))

    async def read(self, work: Callable[[Served | Unserved], T]) -> T:
        presence = await self._presence(fresh=False)
        return await self._runtime.db.read(lambda tx: work(self._resolve(tx, presence, set())))

    async def write(self, work: Callable[[Served | Unserved], T], *, fresh: bool = False) -> T:
        presence = await self._presence(fresh=fresh)
        to_wake: set[str] = set()
        done = await self._runtime.db.write(lambda tx: work(self._resolve(tx, presence, to_wake)))
        for session in to_wake:
            self._dispatcher.wake(session)
        return done

    async def _presence(self, *, fresh: bool) -> Presence:
        lookups = self._runtime.lookups(self._address)
        return await lookups.presence(self._address, self._user, fresh=fresh)

    def _resolve(self, tx: Transaction, presence: Presence, to_wake: set[str]) -> Served | Unserved:
        decision, store = peek(tx, presence), tx.compartment(self._compartment)
        if isinstance(decision, FirstUse):
            return Unserved(store, None)
        if not isinstance(decision, Routed):
            return Unserved(store, decision.reason)
        scope = decision.scope
        if (CompartmentKey.of(scope), scope.epoch) != (self._compartment, self._epoch):
            return Unserved(store, None)
        return _Served(self._runtime, tx, decision, self._address, self._user, to_wake)


class _Served:
    def __init__(
        self,
        runtime: Runtime,
        tx: Transaction,
        routed: Routed,
        address: Address,
        user: UserId,
        to_wake: set[str],
    ) -> None:
        self._runtime, self._tx, self._routed = runtime, tx, routed
        self._address, self._user, self._to_wake = address, user, to_wake
        self.scope = routed.scope
        self.store = tx.scoped(routed.scope)

    def gate(self) -> Gate:
        tenant = self._tx.tenant(self.scope.tenant)
        return gate_of(tenant, self.store, self.scope, self._runtime.tools)

    def model(self, trace: str) -> JobModel:
        runtime, scope = self._runtime, self.scope
        secrets = runtime.vault(self._tx, scope).opened()
        payer = runtime.payer(CompartmentKey.of(scope), None, trace, secrets)
        return _Model(runtime.cores.models, scope.profile, payer)

    def start_turn(self, text: str, *, schedule: str, speaker: str, zone: str) -> bool:
        tx, scope, address, trace = self._tx, self.scope, self._address, new_id()
        session = self.store.sessions.find_or_create(scope.conversation, scope.epoch).id
        self.store.sessions.lock(session)
        if any(item.is_parked or item.schedule == schedule for item in tx.inbox.open_in(session)):
            return False
        adapter = self._runtime.adapter(address)
        assert isinstance(adapter, ReadsHistory)
        message = Message(
            address=address,
            id=adapter.position_at(now() - _CLOCKS_APART),
            author=self._user,
            text=text,
            sent_at=now(),
        )
        turn = tx.inbox.add(
            message, address, scope, session=session, trace=trace, schedule=schedule
        )
        line = Line(
            session=session,
            turn=turn,
            kind=Kind.SAID,
            person=scope.person,
            speaker=speaker,
            text=text,
            details={"staff": scope.speaker_is_staff, "zone": zone, "scheduled": True},
            private_to=scope.private_to,
        )
        self.store.transcript.add(line)
        channel = scope.conversation.without_thread
        tx.tenant(scope.tenant).decisions.record(
            channel, self._user, self._routed, trace, scheduled=True
        )
        self._to_wake.add(session)
        return True


@dataclass(frozen=True, slots=True)
class _Model:
    _models: Models
    _profile: Profile
    _payer: Payer

    async def budget(self) -> int:
        with _as_model_failed():
            return await self._models.budget(self._profile, self._payer)

    async def ask(self, instructions: str, material: str, tool: str, arguments: type[A]) -> list[A]:
        entries, tools = [Entry("data", material)], [declare(tool, arguments)]
        request = Request(instructions, entries, tools, may_be_empty=True, payer=self._payer)
        with _as_model_failed():
            response = await self._models.respond(self._profile, request)
        calls = []
        for call in response.calls:
            if call.name == tool:
                with suppress(ValidationError):
                    calls.append(arguments.model_validate(call.arguments))
        return calls


@contextmanager
def _as_model_failed() -> Iterator[None]:
    try:
        yield
    except NoAnswer as error:
        raise ModelFailed(str(error)) from error
