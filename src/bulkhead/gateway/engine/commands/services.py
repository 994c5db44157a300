"""Gives a command the parts of the running gateway that its contract allows."""

import asyncio
from collections.abc import Awaitable, Collection, Coroutine, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import structlog

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.errors import LookupFailed, PlatformError
from bulkhead.adapters.protocol import WritesDirectly
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.context import Proposed
from bulkhead.gateway.contracts.scopes import is_team_admin
from bulkhead.gateway.db.handle import CompartmentKey, new_id
from bulkhead.gateway.db.queries.audit import acting_as
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.engine.intake.notices import tell_privately
from bulkhead.gateway.services.permissions.gate import Gate, gate_of
from bulkhead.gateway.services.resolution.lookups import Lookups
from bulkhead.gateway.services.resolution.private_doors import reads_alone
from bulkhead.gateway.services.resolution.staff_places import unfit_for_staff
from bulkhead.gateway.services.search.ranking import Hit
from bulkhead.gateway.services.secrets.vault import Vault
from bulkhead.gateway.services.tool_servers import invitations
from bulkhead.gateway.services.tool_servers.catalogue import Catalogue, ask_servers, supplies_of
from bulkhead.gateway.services.tool_servers.sign_ins import sign_in_of
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.envelopes import Address, Speaker
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

if TYPE_CHECKING:
    from bulkhead.gateway.engine.runtime import Runtime

log = structlog.get_logger()

_SECONDS_FOR_A_TRIAL = 120
_SECONDS_BEFORE_A_REPLY = 2


@dataclass(frozen=True, slots=True)
class RuntimePlatforms:
    _runtime: "Runtime"
    _call: Call

    async def obstacle(self, address: Address) -> str | None:
        return await self._runtime.adapter(address).obstacle(address)

    async def identify(self, account: Account) -> Speaker:
        adapter = self._runtime.adapters.get(account.space.platform)
        if adapter is None:
            raise LookupFailed(f"{account.space.platform} is not connected")
        lookups = Lookups(self._runtime.db, adapter)
        return await lookups.identify(account.space, account.user, fresh=True)

    async def reads_alone(self, channel: Place) -> bool:
        chat = self._call.here
        return await reads_alone(self._runtime.lookups(chat.address), channel, chat.speaker.id)

    async def unfit_for_staff(self, channel: Place) -> str | None:
        adapter = self._runtime.adapters.get(channel.space.platform)
        return await unfit_for_staff(self._runtime.db, adapter, self._call.tenant.id, channel)

    async def with_names(self, text: str) -> str:
        chat = self._call.here
        return await self._runtime.lookups(chat.address).with_names(chat.location, text)

    def tell(self, account: Account, markdown: str) -> None:
        adapter = self._runtime.adapters.get(account.space.platform)
        if isinstance(adapter, WritesDirectly):
            self._send_later(adapter.write_to(account.space, account.user, markdown))

    def ask(self, account: Account, at: Address, question: Reply) -> None:
        if adapter := self._runtime.adapters.get(account.space.platform):
            self._send_later(adapter.send_private(at, account.user, question))

    def _send_later(self, sending: Awaitable[None]) -> None:
        async def send() -> None:
            with suppress(PlatformError):
                await sending

        self._runtime.background.start(send())


@dataclass(frozen=True, slots=True)
class RuntimeServices:
    _runtime: "Runtime"
    _call: Call

    def vault(self, store: CompartmentStore) -> Vault:
        return Vault(self._runtime.keyring, store.secrets)

    def gate(self, tenant: TenantStore, store: CompartmentStore, scope: Scope) -> Gate:
        return gate_of(tenant, store, scope, self._runtime.tools)

    async def search(self, scope: Scope, query: str, *, limit: int) -> Sequence[Hit]:
        return await self._runtime.search.find(scope, query, limit=limit)

    async def find_knowledge(
        self,
        compartment: CompartmentId,
        query: str,
        collections: Sequence[str],
        *,
        limit: int,
        inside: Collection[Place],
    ) -> list[StoredPassage]:
        key, search = CompartmentKey(self._call.tenant.id, compartment), self._runtime.search
        return await search.find_knowledge(key, query, collections, limit=limit, inside=inside)

    async def now_or_later(self, work: Coroutine[None, None, Reply], meanwhile: Reply) -> Reply:
        runtime, chat, author = self._runtime, self._call.chat, self._call.author
        if chat is None:
            return await work

        async def carry_out() -> Reply:
            try:
                with acting_as(author):
                    return await work
            except Refusal as refusal:
                return Reply(str(refusal))
            except Exception as error:
                trace = new_id()
                log.error("command failed", trace=trace, exc_info=error)
                return Reply(f"That stopped halfway. Please try again. (trace `{trace}`)")

        async def follow_up() -> None:
            adapter = runtime.adapter(chat.address)
            await tell_privately(adapter, chat.address, chat.speaker.id, await task)

        task = runtime.background.start(carry_out())
        await asyncio.wait([task], timeout=_SECONDS_BEFORE_A_REPLY)
        if task.done():
            return task.result()
        runtime.background.start(follow_up())
        return meanwhile

    def embed_soon(self, compartment: CompartmentKey) -> None:
        self._runtime.embed_soon(compartment)

    async def scrub(self) -> None:
        await self._runtime.db.scrub()

    async def list_tools(self, scope: Scope, servers: Mapping[str, ToolServer]) -> Catalogue:
        runtime, key = self._runtime, CompartmentKey.of(scope)
        supplies = await runtime.db.read(lambda tx: supplies_of(tx, runtime.keyring, key))
        return await ask_servers(runtime.connections, servers, supplies)

    def drop_connections(self, scope: Scope) -> None:
        self._runtime.connections.drop(CompartmentKey.of(scope))

    async def invite(self, invitation: invitations.Invitation) -> str:
        assert invitation.compartment.tenant == self._call.tenant.id
        return await invitations.links(self._runtime.db).issue(self._call.tenant.id, invitation)

    async def sign_out(self, scope: Scope, name: str, server: ToolServer) -> bool:
        db, keyring = self._runtime.db, self._runtime.keyring
        sign_in = await sign_in_of(db, keyring, CompartmentKey.of(scope), name, server)
        return await sign_in.end()

    async def try_question(
        self, team: Compartment, profile: Profile, material: Proposed, question: str
    ) -> str | None:
        # These bring in the model library, which the shell's commands can do without.
        from bulkhead.gateway.base.refusal import NoAnswer
        from bulkhead.gateway.engine.agent.previewing import answer_from

        if not is_team_admin(self._call, team):
            raise Refusal("Only an admin of that compartment can spend its budget.")
        runtime, key = self._runtime, CompartmentKey(self._call.tenant.id, team.id)
        secrets = await runtime.db.read(lambda tx: self.vault(tx.compartment(key)).opened())
        payer = runtime.payer(key, None, new_id(), secrets)
        asking = answer_from(runtime.cores.models, payer, profile, material, question)
        try:
            return await asyncio.wait_for(asking, _SECONDS_FOR_A_TRIAL)
        except (NoAnswer, TimeoutError):
            return None
