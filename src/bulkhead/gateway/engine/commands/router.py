"""Where every command from chat comes in: read, checked against the caller's rights, and run."""

from collections.abc import Mapping

import structlog

from bulkhead.adapters.commands import Invocation, Reply
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.markdown import code
from bulkhead.adapters.parsing import BadCommand, parse
from bulkhead.gateway.base.refusal import BadName, Refusal
from bulkhead.gateway.contracts.commands import Chat, Command
from bulkhead.gateway.contracts.options import CompletingOption
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.engine.commands.call import Running, UnscopedCall
from bulkhead.gateway.engine.commands.confirmations import Confirmations
from bulkhead.gateway.engine.commands.help import HELP, help_text, listed, specs_of
from bulkhead.gateway.engine.commands.rights import rights_of
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.gateway.services.secrets.vault import BadSecret
from bulkhead.routing.decisions import Reason
from bulkhead.routing.roles import Role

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
        except (BadCommand, BadName, BadSecret, Refusal) as error:
            return Reply(str(error))
        except LookupFailed as error:
            log.warning("command failed", reason=str(error))
            failed = "I could not check who and where you are, so nothing changed. Try again."
            return Reply(f"{failed} ({code(str(error))})")
        except StoreUnavailable as error:
            log.error("command failed", reason=str(error))
            return Reply("I cannot reach my database just now. Please try again shortly.")
        except Exception as error:
            trace = new_id()
            log.error("command failed", trace=trace, exc_info=error)
            return Reply(f"That command failed, through a fault of mine. (trace `{trace}`)")

    async def complete(self, invocation: Invocation, option: str) -> list[str]:
        try:
            names = await self._suggestions(invocation, option)
        except (Refusal, LookupFailed, StoreUnavailable):
            return []
        typed = fold_name(invocation.values.get(option, ""))
        return [name for name in names if typed in fold_name(name)][:_COMPLETIONS]

    async def _suggestions(self, invocation: Invocation, name: str) -> list[str]:
        if invocation.line == HELP.verb:
            return [spec.verb for spec in listed(self._commands)]
        command = self._commands.get(invocation.line)
        if command is None:
            return []
        # Rights belong to the command, so it may not ask for another command's suggestions.
        option = next((each for each in command.spec.options if each.name == name), None)
        if not isinstance(option, CompletingOption):
            return []
        call = await self._call(command, invocation, {})
        if call.role < command.role or (call.role is Role.MEMBER and not option.for_members):
            return []
        return await call.read(lambda store: list(option.suggest(store, call)))

    async def _run(self, invocation: Invocation) -> Reply:
        spec, values = parse(invocation.line, invocation.values, self.specs)
        if spec is HELP:
            return Reply(help_text(self._commands, values.get("command", "")))
        command = self._commands[spec.verb]
        log.info("command", verb=spec.verb, at=str(invocation.address), user=invocation.user)
        call = await self._call(command, invocation, values)
        return await call.carry_out(command)

    async def _call(
        self, command: Command[UnscopedCall], invocation: Invocation, values: Mapping[str, str]
    ) -> UnscopedCall:
        """Rights are never taken from a cache."""
        runtime = self._runtime
        lookups = runtime.lookups(invocation.address)
        here = await lookups.location(invocation.address, invocation.user, fresh=True)
        space = here.space
        if space is None:
            raise Refusal(REFUSALS[Reason.NO_HOME])
        rights = await rights_of(
            lookups, space, invocation.user, while_suspended=command.while_suspended
        )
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
            values=values,
            chat=chat,
            running=self._running,
        )
