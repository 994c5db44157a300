"""Has a command show exactly what it will open up, and do it only on a yes to those very words."""

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import AnyCall, Call, Command, Handler
from bulkhead.routing.roles import Role

CONFIRM = Option("confirm", "In the shell, go ahead. Chat asks with a button", choices=("yes",))


class _Unconfirmed(Exception):
    """Rolls the command back. Its text is the question."""


def insist_on_yes(call: Call, question: str) -> None:
    if call.confirmed != question and not (call.caller is None and "confirm" in call.values):
        raise _Unconfirmed(question)


def confirming(handler: Handler[AnyCall], action: str) -> Handler[AnyCall]:
    """`action` is the verb of its `yes_button`."""

    async def run(call: AnyCall) -> Reply:
        try:
            return await handler(call)
        except _Unconfirmed as question:
            if call.caller is None:
                raise Refusal(f"{question}\n\nNothing has changed: add `--confirm yes`.") from None
            token = await call.keep_question(str(question))
            button = Button("Confirm", f"{action} {token}", primary=True)
            return Reply(f"{question}\n\nNothing has changed yet.", (button,))

    return run


async def carry_on(call: Call) -> Reply:
    return await call.act_on_yes()


def yes_button(
    action: str, role: Role = Role.MEMBER, *, while_suspended: bool = False
) -> Command[Call]:
    question = Option("id", "The question", required=True)
    spec = CommandSpec(action, "Say yes", (question,), listed=False)
    return Command(spec, carry_on, role, while_suspended=while_suspended)
