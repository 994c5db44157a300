from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.contracts.tools import Arguments, Content, ToolContext, ToolSpec, always
from bulkhead.gateway.features.pins.context import NEWEST_PIN
from bulkhead.gateway.features.pins.queries import Pins
from bulkhead.gateway.features.pins.tables import pins
from bulkhead.gateway.services.prompt.entries import as_json
from bulkhead.routing.policy import Right
from bulkhead.routing.scope import Scope


async def pin(call: Call) -> Reply:
    def add(stores: Stores, scope: Scope) -> Reply:
        Pins(stores.compartment).add(call.values["text"], scope.person, scope.private_to)
        return Reply("Pinned.")

    return await call.in_scope(add)


class PinList(Arguments):
    """List the notes that people have pinned here."""


async def pin_list(context: ToolContext, arguments: PinList) -> str:
    texts = await context.read(lambda bound: Pins(bound.store).readable(bound.scope.inside))
    return "\n".join(as_json({"pin": text}) for text in texts.values()) or "Nothing is pinned."


_TEXT = Option("text", "What to pin", required=True, takes_rest=True)

FEATURE = Feature(
    name="pins",
    commands=[Command(CommandSpec("pin", "Pin a note here", (_TEXT,)), pin)],
    context=[NEWEST_PIN],
    tools=[
        ToolSpec(
            name="pin_list",
            arguments=PinList,
            run=pin_list,
            default_right=Right.ALLOW,
            offered=always,
            content=Content.UNREPORTED,
            peoples_rows=[pins],
            probe=lambda targets: [{}],
        )
    ],
)
