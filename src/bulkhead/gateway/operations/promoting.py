"""`block promote`. It can make a block of a memory, so neither feature can own it."""

import re
from dataclasses import replace

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command, Stores
from bulkhead.gateway.contracts.confirming import CONFIRM, confirming
from bulkhead.gateway.features.blocks.commands import CONFIRMS, new_block
from bulkhead.gateway.features.blocks.sharing import BlockHolder, find_block, save_block
from bulkhead.gateway.features.blocks.sharing_commands import HOW_TO_NAME, attach_to, holders_named
from bulkhead.gateway.features.memory import suggesting
from bulkhead.gateway.features.memory.options import find_memory
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.roles import Role
from bulkhead.routing.scope import Scope


async def promote(call: Call) -> Reply:
    def from_a_block(change: Change) -> Reply:
        store = change.store
        block = find_block(store, call.values["source"])
        return attach_to(call, store, block, holders_named(call, store), always_ask=True)

    def from_a_memory(stores: Stores, scope: Scope) -> Reply:
        stores.begin_edit()
        store, here = stores.tenant, stores.compartment
        memory = find_memory(here, scope, replace(call, values={"id": call.values["source"]}))
        block = save_block(store, new_block(store, call.values["label"]), memory.text, call.author)
        holders = [] if scope.compartment.owner else [BlockHolder(scope.compartment)]
        holders += holders_named(call, store)
        note = "The memory is then forgotten, so that there is one copy."
        reply = attach_to(call, store, block, holders, note, always_ask=True)
        suggesting.forget(here, memory.id)
        return reply

    if "label" not in call.values:
        if re.fullmatch("[0-9a-f]{8}", fold_name(call.values["source"])):
            raise Refusal("For a memory, give the new block a name too: `label=NAME`.")
        return await call.edit(from_a_block)
    if call.chat is None:
        raise Refusal("Promote a memory in chat, in a place where it is read.")
    return await call.in_scope(from_a_memory)


_OPTIONS = (
    Option("source", "A block’s label, or the id of a memory here", required=True),
    Option("label", "For a memory, the new block’s label"),
    CONFIRM,
    Option("holders", f"Who gets it. {HOW_TO_NAME}", required=True, takes_rest=True),
)
_SPEC = CommandSpec("block promote", "Share a private block or a memory", _OPTIONS)

COMMANDS = (Command(_SPEC, confirming(promote, CONFIRMS), Role.TENANT_ADMIN),)
