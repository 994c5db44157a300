"""Has a command show exactly what it will open up, and do it only on a yes to those very words."""

from dataclasses import replace

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply, Via
from bulkhead.gateway.admin.call import Call, Command, Handler, Refusal
from bulkhead.gateway.store.handle import new_id
from bulkhead.routing.roles import Role

CONFIRM = Option("confirm", "In the shell, go ahead. Chat asks with a button", choices=("yes",))


class _Unconfirmed(Exception):
    """Rolls the command back. Its text is the question."""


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
            token, asked, values = new_id(), str(question), call.values

            async def again(later: Call) -> Reply:
                # The button's own verb may need fewer rights than the command that asked.
                if later.role < call.role:
                    raise Refusal("You have lost rights since I asked. Give the command again.")
                return await run(replace(later, values=values, confirmed=asked))

            call.caller.confirmations[call.author, token] = again
            button = Button("Confirm", f"{action} {token}", primary=True)
            return Reply(f"{asked}\n\nNothing has changed yet.", (button,))

    return run


async def carry_on(call: Call) -> Reply:
    again = None
    if call.caller and (call.chat is None or call.chat.via is Via.BUTTON):
        again = call.caller.confirmations.pop((call.author, call.values["id"]), None)
    if again is None:
        raise Refusal("That question is no longer open. Give the command again.")
    return replace(await again(call), spends_buttons=True)


def yes_button(action: str, role: Role = Role.MEMBER, *, while_suspended: bool = False) -> Command:
    question = Option("id", "The question", required=True)
    spec = CommandSpec(action, "Say yes", (question,), listed=False)
    return Command(spec, carry_on, role, while_suspended=while_suspended)
