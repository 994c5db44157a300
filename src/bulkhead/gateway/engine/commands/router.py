"""Where every command from chat comes in: read, checked against the caller's rights, and run."""

from collections.abc import Sequence
from dataclasses import replace

import structlog

from bulkhead.adapters.commands import Invocation, Reply, Via
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.markdown import code
from bulkhead.adapters.parsing import BadCommand, parse
from bulkhead.gateway.base.refusal import BadName, Refusal
from bulkhead.gateway.contracts.commands import Chat
from bulkhead.gateway.contracts.options import CompletingOption
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.engine.commands import home
from bulkhead.gateway.engine.commands.call import Running, UnscopedCall
from bulkhead.gateway.engine.commands.confirmations import Confirmations
from bulkhead.gateway.engine.commands.help import HELP, Reader, help_text, offered, specs_of
from bulkhead.gateway.engine.commands.rights import rights_of
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.gateway.services.secrets.vault import BadSecret
from bulkhead.routing.decisions import FirstUse, Reason, Refused, Routed
from bulkhead.routing.envelopes import Address, Conversation, Location
from bulkhead.routing.ids import UserId
from bulkhead.routing.platforms import TRAITS
from bulkhead.routing.roles import Role, is_staff

log = structlog.get_logger()

_COMPLETIONS = 25


class CommandRouter:
    def __init__(self, runtime: Runtime, dispatcher: Dispatcher) -> None:
        self._runtime = runtime
        self._commands = runtime.commands
        self._running = Running(runtime, Confirmations(runtime.commands), dispatcher)
        self.specs = specs_of(runtime.commands)

    async def command(self, invocation: Invocation) -> Reply:
        try:
            return await self._run(invocation)
        except Exception as error:
            return Reply(_in_words(error))

    async def refusal(self, at: Address, user: UserId) -> str | None:
        try:
            call = await self._call(Invocation(address=at, user=user, via=Via.SLASH, line=""))
            decision = await call.db.read(lambda tx: peek(tx, call.presence))
        except Exception as error:
            return _in_words(error)
        return None if isinstance(decision, Routed | FirstUse) else REFUSALS[decision.reason]

    async def home(self, dm: Address, user: UserId, channels: Sequence[Location]) -> list[str]:
        listing = Invocation(address=dm, user=user, via=Via.SLASH, line=home.MEMORIES)
        try:
            call = await self._call(listing)
            here, speaker = call.here.location, call.here.speaker
            places = await call.db.read(lambda tx: home.where_served(tx, speaker, here, channels))
            own = await call.db.read(lambda tx: peek(tx, call.presence))
        except Exception as error:
            return [_in_words(error)]
        if isinstance(own, Refused) and own.reason is not Reason.UNBOUND:
            return [places, f"About your DM with me: {REFUSALS[own.reason]}"]
        has_own = isinstance(own, Routed) and own.scope.compartment.owner
        return [places, home.remembered(await self.command(listing) if has_own else None)]

    async def complete(self, invocation: Invocation, option: str) -> list[str]:
        try:
            names = await self._suggestions(invocation, option)
        except (Refusal, LookupFailed, StoreUnavailable):
            return []
        typed = fold_name(invocation.values.get(option, ""))
        return [name for name in names if typed in fold_name(name)][:_COMPLETIONS]

    async def _suggestions(self, invocation: Invocation, name: str) -> list[str]:
        if invocation.line == HELP.verb:
            return [spec.verb for spec in offered(self._commands, await self._reader(invocation))]
        command = self._commands.get(invocation.line)
        if command is None:
            return []
        # Rights belong to the command, so it may not ask for another command's suggestions.
        option = next((each for each in command.spec.options if each.name == name), None)
        if not isinstance(option, CompletingOption):
            return []
        call = await self._call(invocation, command.while_suspended)
        if call.role < command.role or (call.role is Role.MEMBER and not option.for_members):
            return []
        return await call.read(lambda store: list(option.suggest(store, call)))

    async def _run(self, invocation: Invocation) -> Reply:
        spec, values = parse(invocation.line, invocation.values, self.specs)
        if spec is HELP:
            reader = await self._reader(invocation)
            return Reply(help_text(self._commands, values.get("command", ""), reader))
        command = self._commands[spec.verb]
        log.info("command", verb=spec.verb, at=str(invocation.address), user=invocation.user)
        call = await self._call(invocation, command.while_suspended)
        return await replace(call, values=values).carry_out(command)

    async def _reader(self, invocation: Invocation) -> Reader:
        """`help` works even where nobody can be told apart, as before a space is enrolled."""
        traits = TRAITS[invocation.address.platform]
        try:
            call = await self._call(invocation, while_suspended=True)
        except (Refusal, LookupFailed, StoreUnavailable):
            return Reader(traits)
        chat = call.here
        staff = is_staff(call.tenant, chat.space, chat.speaker)
        return Reader(traits, call.role, staff, in_dm=chat.location.kind is Conversation.DM)

    async def _call(self, invocation: Invocation, while_suspended: bool = False) -> UnscopedCall:
        """Rights are never taken from a cache."""
        runtime = self._runtime
        lookups = runtime.lookups(invocation.address)
        here = await lookups.location(invocation.address, invocation.user, fresh=True)
        space = here.space
        if space is None:
            raise Refusal(REFUSALS[Reason.NO_HOME])
        rights = await rights_of(lookups, space, invocation.user, while_suspended=while_suspended)
        chat = Chat(
            address=invocation.address,
            via=invocation.via,
            space=space,
            location=here,
            speaker=rights.speaker,
        )
        return UnscopedCall(
            db=runtime.db,
            tenant=rights.tenant,
            role=rights.role,
            values={},
            chat=chat,
            running=self._running,
            message=invocation.message,
        )


def _in_words(error: Exception) -> str:
    match error:
        case BadCommand() | BadName() | BadSecret() | Refusal():
            return str(error)
        case LookupFailed():
            log.warning("command failed", reason=str(error))
            failed = "I could not check who and where you are, so nothing changed. Try again."
            return f"{failed} ({code(str(error))})"
        case StoreUnavailable():
            log.error("command failed", reason=str(error))
            return "I cannot reach my database just now. Please try again shortly."
    trace = new_id()
    log.error("command failed", trace=trace, exc_info=error)
    return f"That command failed, through a fault of mine. (trace `{trace}`)"
