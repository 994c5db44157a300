"""What a command is, and what its handler is given."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from cachetools import TTLCache

from bulkhead.adapters.commands import CommandSpec, Reply, Via
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.settings import Settings, load_settings
from bulkhead.gateway.db.queries.audit import OPERATOR, AuditKind, acting_as
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.lookups import Lookups, Presence
from bulkhead.gateway.services.resolution.words import full_place_name, place_name
from bulkhead.routing.edits import Moment
from bulkhead.routing.envelopes import Address, Location, Speaker
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Role, Tenant, account

if TYPE_CHECKING:  # They bring in the model library, which the shell's commands can do without.
    from bulkhead.gateway.engine.runtime import Runtime
    from bulkhead.gateway.engine.turns.dispatcher import Dispatcher

_NEEDS = {
    Role.SPACE_ADMIN: "an admin of this workspace or server",
    Role.TENANT_ADMIN: "a tenant admin",
}
_OUTCOMES_KEPT = 1_000
_OUTCOME_SECONDS = 600


@dataclass(frozen=True, slots=True, kw_only=True)
class Chat:
    """Where a command was given and by whom, as the platform said just now."""

    runtime: "Runtime"
    dispatcher: "Dispatcher"
    address: Address
    via: Via
    space: Space
    location: Location
    speaker: Speaker
    confirmations: "Confirmations"

    @property
    def presence(self) -> Presence:
        return Presence(self.location, self.speaker)

    @property
    def lookups(self) -> Lookups:
        return self.runtime.lookups(self.address)


@dataclass(frozen=True, slots=True, kw_only=True)
class Console:
    """Who gave a command in the web console, which is in no place."""

    runtime: "Runtime"
    space: Space | None
    speaker: Speaker | None
    """Neither is set for the operator."""
    confirmations: "Confirmations"


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    db: Database
    tenant: Tenant
    role: Role
    values: Mapping[str, str]
    chat: Chat | None = None
    console: Console | None = None
    """Neither is set when the operator calls from the shell."""
    verb: str = ""
    """`Command.carry_out` fills it in."""
    confirmed: str | None = None
    """The question that the caller has just said yes to."""
    precondition: "Callable[[Transaction, Call], None] | None" = None
    """Raises if what the caller was looking at has changed since."""

    def begin_edit(self, tx: Transaction) -> Moment:
        """Holds off the tenant's other edits, so the precondition stays true until the commit."""
        moment = tx.tenants.begin_edit(self.tenant.id)
        if self.precondition:
            self.precondition(tx, self)
        return moment

    @property
    def here(self) -> Chat:
        """For the commands that only chat offers."""
        assert self.chat is not None
        return self.chat

    @property
    def caller(self) -> Chat | Console | None:
        """`None` in the shell, which alone has no buttons and may name any model."""
        return self.chat or self.console

    @property
    def settings(self) -> Settings:
        return self.caller.runtime.settings if self.caller else load_settings()

    @property
    def confined_to(self) -> Space | None:
        """The one space whose profiles and compartments the caller may see, if not all."""
        if self.role is Role.TENANT_ADMIN:
            return None
        assert self.caller and self.caller.space
        return self.caller.space

    @property
    def author(self) -> str:
        who = self.caller
        return account(who.space, who.speaker.id) if who and who.space and who.speaker else OPERATOR

    def name(self, place: Place) -> str:
        at_home = self.chat is not None and self.chat.space == place.space
        return place_name(place) if at_home else full_place_name(place)


Handler = Callable[[Call], Awaitable[Reply]]


@dataclass(frozen=True, slots=True)
class Confirmations:
    """What chat or the console needs to act on a yes. The open questions are in the database."""

    commands: Mapping[str, "Command"]
    outcomes: TTLCache[tuple[str, str], asyncio.Task[Reply]] = field(
        default_factory=lambda: TTLCache(_OUTCOMES_KEPT, _OUTCOME_SECONDS)
    )
    """Of each recent yes, by who gave it and its token, for the second half of a double click."""


@dataclass(frozen=True, slots=True)
class Command:
    spec: CommandSpec
    run: Handler
    role: Role = Role.MEMBER
    chat_only: bool = False
    """It needs the running gateway, or the shell has a command of its own by this name."""
    while_suspended: bool = False
    """It can be given in a suspended tenant or space."""

    @property
    def in_shell(self) -> bool:
        """An admin's command needs no conversation, so the operator has it too."""
        return self.role is not Role.MEMBER and self.spec.listed and not self.chat_only

    async def carry_out(self, call: Call) -> Reply:
        """Raises `Refusal`, also if the caller's role is too low."""
        with acting_as(call.author):
            if call.role < self.role:
                await call.db.write(lambda tx: self._record_denial(tx, call))
                raise Refusal(f"Only {_NEEDS[self.role]} can run `{self.spec.verb}`.")
            return await self.run(replace(call, verb=self.spec.verb))

    def _record_denial(self, tx: Transaction, call: Call) -> None:
        tx.tenant(call.tenant.id).audit.record(
            AuditKind.PERMISSION, "command.deny", space=call.confined_to, verb=self.spec.verb
        )
