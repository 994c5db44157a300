"""What a command may ask of the platforms and of the running gateway."""

from collections.abc import Collection, Coroutine, Mapping, Sequence
from typing import Protocol

from bulkhead.adapters.commands import Reply
from bulkhead.gateway.contracts.context import Proposed
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.gateway.services.search.ranking import Hit
from bulkhead.gateway.services.secrets.vault import Vault
from bulkhead.gateway.services.tool_servers.catalogue import Catalogue
from bulkhead.gateway.services.tool_servers.invitations import Invitation
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.envelopes import Address, Speaker
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope


class Platforms(Protocol):
    """A look-up that the platform does not answer raises `LookupFailed`."""

    async def obstacle(self, address: Address) -> str | None:
        """What keeps the bot from answering there, and how to mend it."""

    async def identify(self, account: Account) -> Speaker:
        """Never from a cache."""

    async def reads_alone(self, channel: Place) -> bool:
        """Whether only the caller and the bot can read it. Only in chat."""

    async def unfit_for_staff(self, channel: Place) -> str | None:
        """Why what is for staff alone cannot be posted there, as the end of a sentence."""

    async def with_names(self, text: str) -> str:
        """The text with the people whom it mentions named. Only in chat."""

    def tell(self, account: Account, markdown: str) -> None:
        """In a DM. It is sent later, and may not arrive."""

    def ask(self, account: Account, at: Address, question: Reply) -> None:
        """Where only they see it. It is sent later, and may not arrive."""


class CommandServices(Protocol):
    def vault(self, store: CompartmentStore) -> Vault: ...

    def gate(self, tenant: TenantStore, store: CompartmentStore, scope: Scope) -> Gate: ...

    async def search(self, scope: Scope, query: str, *, limit: int) -> Sequence[Hit]: ...

    async def find_knowledge(
        self,
        compartment: CompartmentId,
        query: str,
        collections: Sequence[str],
        *,
        limit: int,
        inside: Collection[Place],
    ) -> list[StoredPassage]:
        """In a compartment that the call has been let into."""

    async def now_or_later(self, work: Coroutine[None, None, Reply], meanwhile: Reply) -> Reply:
        """In chat, slow work gives `meanwhile`, and its own reply follows privately."""

    def embed_soon(self, compartment: CompartmentKey) -> None:
        """Call after storing something that search should also find by its meaning."""

    async def scrub(self) -> None:
        """Call after deleting what somebody wrote, so that it does not linger in a log file."""

    async def list_tools(self, scope: Scope, servers: Mapping[str, ToolServer]) -> Catalogue:
        """Asks each server, with the compartment's secrets and variables."""

    def drop_connections(self, scope: Scope) -> None:
        """To tool servers. Call after changing what they were opened with."""

    async def invite(self, invitation: Invitation) -> str:
        """The token of a link that signs one of the tenant's compartments in to a server."""

    async def sign_out(self, scope: Scope, name: str, server: ToolServer) -> bool:
        """Deletes the tokens. False if the server did not revoke them."""

    async def try_question(
        self, team: Compartment, profile: Profile, material: Proposed, question: str
    ) -> str | None:
        """For an admin of `team`, which pays: an answer from the persona and `material` alone."""
