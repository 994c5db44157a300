"""Which compartment's knowledge a command is about, and what its caller may do there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Stores
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.features.knowledge.collection_queries import Collection, Collections
from bulkhead.gateway.features.knowledge.document_queries import Documents
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Access:
    """One transaction. An admin who names a compartment is in none of its private places."""

    stores: Stores
    compartment: Compartment
    private_to: Place | None = None
    inside: tuple[Place, ...] = ()

    @property
    def documents(self) -> Documents:
        return Documents(self.stores.compartment)

    def collections(self) -> list[Collection]:
        return Collections(self.stores.tenant).read_by(self.compartment.id)

    def record(self, action: str, document: str) -> None:
        self.stores.tenant.audit.record(
            AuditKind.ADMIN, action, compartment=self.compartment.id, document=document
        )


@dataclass(frozen=True, slots=True)
class Opener:
    """In chat it is the compartment here. The console and the shell name one."""

    call: Call
    staff_only: bool = False

    async def run(self, work: Callable[[Access], T]) -> T:
        def here(stores: Stores, scope: Scope) -> T:
            if self.staff_only and not (scope.speaker_is_staff or scope.compartment.owner):
                raise Refusal(f"Only staff can run `{self.call.verb}` here.")
            return work(Access(stores, scope.compartment, scope.private_to, scope.inside))

        name = self.call.values.get("compartment", "")
        if self.call.chat and not name:
            return await self.call.in_scope(here)
        missing = f"There is no compartment {code(clip(name, 60))} that you look after."
        return await self.call.in_team(
            name, lambda stores, team: work(Access(stores, team)), missing=missing
        )
