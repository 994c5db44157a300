"""Keeps a command that waits for a yes, and runs it on one."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from cachetools import TTLCache
from pydantic import BaseModel

from bulkhead.adapters.commands import Reply, Via
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.services.secrets.one_time_tokens import OneTimeTokens
from bulkhead.routing.roles import Role

if TYPE_CHECKING:
    from bulkhead.gateway.engine.commands.call import Commands, UnscopedCall

_NOT_OPEN = "That question is no longer open: it has been answered, or has expired."
_OUTCOMES_KEPT = 1_000
_OUTCOME_SECONDS = 600


class _Question(BaseModel):
    """A command that waits for a yes."""

    verb: str
    values: dict[str, str]
    text: str
    role: Role


class Confirmations:
    """The open questions are in the database."""

    def __init__(self, commands: "Commands") -> None:
        self._commands = commands
        # Of each recent yes, by who gave it and its token, for the second half of a double click.
        self.outcomes: TTLCache[tuple[str, str], asyncio.Task[Reply]] = TTLCache(
            _OUTCOMES_KEPT, _OUTCOME_SECONDS
        )

    async def keep(self, call: "UnscopedCall", text: str) -> str:
        waiting = _Question(verb=call.verb, values=dict(call.values), text=text, role=call.role)
        return await _questions(call).issue(call.tenant.id, waiting)

    async def act_on_yes(self, call: "UnscopedCall") -> Reply:
        """A second press does nothing more, and is told what became of the first."""
        if call.chat and call.chat.via is not Via.BUTTON:
            raise Refusal(_NOT_OPEN)
        press = (_who(call), call.values["id"])
        outcome = self.outcomes.get(press)
        if outcome is None:
            outcome = self.outcomes[press] = asyncio.create_task(self._run_again(call))
        try:
            return await outcome
        except StoreUnavailable:
            self.outcomes.pop(press, None)  # The question may still be open.
            raise

    async def _run_again(self, call: "UnscopedCall") -> Reply:
        question = await _questions(call).spend(call.values["id"])
        if question is None:
            raise Refusal(_NOT_OPEN)
        # The button's own verb may need fewer rights than the command that asked.
        if call.role < question.role:
            raise Refusal("You have lost rights since I asked. Give the command again.")
        again = replace(call, verb=question.verb, values=question.values, confirmed=question.text)
        return replace(await self._commands[question.verb].run(again), spends_buttons=True)


def _questions(call: "UnscopedCall") -> OneTimeTokens[_Question]:
    return OneTimeTokens(call.db, _Question, f"confirm/{_who(call)}")


def _who(call: "UnscopedCall") -> str:
    """A question can be answered only by whoever was asked, in chat or the console as it was."""
    return f"{call.tenant.id}/{'chat' if call.chat else 'console'}/{call.author}"
