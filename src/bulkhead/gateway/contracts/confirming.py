"""Has a command show exactly what it will open up, and do it only on a yes to those very words."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from pydantic import BaseModel

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply, Via
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Handler
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.services.secrets.one_time_tokens import OneTimeTokens
from bulkhead.routing.roles import Role

CONFIRM = Option("confirm", "In the shell, go ahead. Chat asks with a button", choices=("yes",))
_NOT_OPEN = "That question is no longer open: it has been answered, or has expired."


class _Unconfirmed(Exception):
    """Rolls the command back. Its text is the question."""


class _Question(BaseModel):
    """A command that waits for a yes."""

    verb: str
    values: dict[str, str]
    text: str
    role: Role


def insist_on_yes(call: Call, question: str) -> None:
    if call.confirmed != question and not (call.caller is None and "confirm" in call.values):
        raise _Unconfirmed(question)


def confirming(handler: Handler, action: str) -> Handler:
    """`action` is the verb of its `yes_button`."""

    async def run(call: Call) -> Reply:
        try:
            return await handler(call)
        except _Unconfirmed as question:
            if call.caller is None:
                raise Refusal(f"{question}\n\nNothing has changed: add `--confirm yes`.") from None
            waiting = _Question(
                verb=call.verb, values=dict(call.values), text=str(question), role=call.role
            )
            token = await _questions(call).issue(call.tenant.id, waiting)
            button = Button("Confirm", f"{action} {token}", primary=True)
            return Reply(f"{question}\n\nNothing has changed yet.", (button,))

    return run


async def carry_on(call: Call) -> Reply:
    """A second press does nothing more, and is told what became of the first."""
    if call.caller is None or (call.chat and call.chat.via is not Via.BUTTON):
        raise Refusal(_NOT_OPEN)
    confirmations, press = call.caller.confirmations, (_who(call), call.values["id"])
    outcome = confirmations.outcomes.get(press)
    if outcome is None:
        outcome = asyncio.create_task(_act_on_yes(call, confirmations.commands))
        confirmations.outcomes[press] = outcome
    try:
        return await outcome
    except StoreUnavailable:
        confirmations.outcomes.pop(press, None)  # The question may still be open.
        raise


async def _act_on_yes(call: Call, commands: Mapping[str, Command]) -> Reply:
    question = await _questions(call).spend(call.values["id"])
    if question is None:
        raise Refusal(_NOT_OPEN)
    # The button's own verb may need fewer rights than the command that asked.
    if call.role < question.role:
        raise Refusal("You have lost rights since I asked. Give the command again.")
    again = replace(call, verb=question.verb, values=question.values, confirmed=question.text)
    return replace(await commands[question.verb].run(again), spends_buttons=True)


def _questions(call: Call) -> OneTimeTokens[_Question]:
    return OneTimeTokens(call.db, _Question, f"confirm/{_who(call)}")


def _who(call: Call) -> str:
    """A question can be answered only by whoever was asked, in chat or the console as it was."""
    return f"{call.tenant.id}/{'chat' if call.chat else 'console'}/{call.author}"


def yes_button(action: str, role: Role = Role.MEMBER, *, while_suspended: bool = False) -> Command:
    question = Option("id", "The question", required=True)
    spec = CommandSpec(action, "Say yes", (question,), listed=False)
    return Command(spec, carry_on, role, while_suspended=while_suspended)
