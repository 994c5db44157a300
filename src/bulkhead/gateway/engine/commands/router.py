"""Where every command from chat comes in: read, checked against the caller's rights, and run."""

from collections.abc import Mapping

import structlog

from bulkhead.adapters.commands import Invocation, Reply
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.markdown import code
from bulkhead.adapters.parsing import BadCommand, parse
from bulkhead.gateway.app.commands import COMMANDS, HELP, LISTED, SPECS
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Chat, Command, Confirmations
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.engine.commands.completion import candidates
from bulkhead.gateway.engine.commands.help import help_text
from bulkhead.gateway.engine.commands.rights import rights_of
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher
from bulkhead.gateway.services.resolution.names import BadName, fold_name
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.gateway.services.secrets.vault import BadSecret
from bulkhead.routing.decisions import Reason

log = structlog.get_logger()

_COMPLETIONS = 25


class CommandRouter:
    def __init__(self, runtime: Runtime, dispatcher: Dispatcher) -> None:
        self._runtime = runtime
        self._dispatcher = dispatcher
        self._confirmations = Confirmations(COMMANDS)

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
        names = [spec.verb for spec in LISTED] if invocation.line == HELP.verb else []
        command = COMMANDS.get(invocation.line)
        # Rights belong to the command, so it may not ask for another command's suggestions.
        if command and any(o.name == option and o.completes for o in command.spec.options):
            try:
                call = await self._call(command, invocation, {})
                if call.role < command.role:
                    return []
                names = await call.db.read(lambda tx: candidates(tx, call, option))
            except (Refusal, LookupFailed, StoreUnavailable):
                return []
        typed = fold_name(invocation.values.get(option, ""))
        return [name for name in names if typed in fold_name(name)][:_COMPLETIONS]

    async def _run(self, invocation: Invocation) -> Reply:
        spec, values = parse(invocation.line, invocation.values, SPECS)
        if spec is HELP:
            return Reply(help_text(values.get("command", "")))
        command = COMMANDS[spec.verb]
        log.info("command", verb=spec.verb, at=str(invocation.address), user=invocation.user)
        call = await self._call(command, invocation, values)
        return await command.carry_out(call)

    async def _call(
        self, command: Command, invocation: Invocation, values: Mapping[str, str]
    ) -> Call:
        """Rights are never taken from a cache."""
        runtime = self._runtime
        lookups = runtime.lookups(invocation.address)
        here = await lookups.location(invocation.address, invocation.user, fresh=True)
        space = here.space
        if space is None:
            raise Refusal(REFUSALS[Reason.NO_HOME])
        rights = await rights_of(lookups, space, invocation.user, command)
        chat = Chat(
            runtime=runtime,
            dispatcher=self._dispatcher,
            address=invocation.address,
            via=invocation.via,
            space=space,
            location=here,
            speaker=rights.speaker,
            confirmations=self._confirmations,
        )
        return Call(db=runtime.db, tenant=rights.tenant, role=rights.role, values=values, chat=chat)
