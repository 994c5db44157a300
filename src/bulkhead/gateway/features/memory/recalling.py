"""`memory list`, `search` and `show`."""

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.features.memory.options import ID, find_memory
from bulkhead.gateway.features.memory.queries import Memories, Memory
from bulkhead.gateway.features.memory.words import evidence, memory_item, readers_of
from bulkhead.gateway.services.prompt.quotations import quotation
from bulkhead.gateway.services.resolution.words import compartment_name
from bulkhead.routing.scope import Scope

_LISTED = 2_000
_HITS = 6
_VERSIONS_SHOWN = 5


async def list_all(call: Call) -> Reply:
    def read(stores: Stores, scope: Scope) -> Reply:
        memories = Memories(stores.compartment).current(scope.inside, limit=_LISTED)
        if not memories:
            return Reply("I remember nothing here yet. `remember TEXT` saves a fact.")
        count = counted(len(memories), "memory", "memories")
        count = f"The newest {count}" if len(memories) == _LISTED else count
        heading = f"**{count}** in {compartment_name(scope.compartment)}"
        return paged(call, "memory list", heading, [memory_item(memory) for memory in memories])

    return await call.in_scope(read)


async def search(call: Call) -> Reply:
    scope = await call.in_scope(lambda stores, scope: scope)
    hits = await call.services.search(scope, call.values["query"], limit=_HITS)
    lines = [
        memory_item(found) if isinstance(found, Memory) else f"- {quotation(found)}"
        for found in (hit.found for hit in hits)
        if isinstance(found, Memory | Line)
    ]
    return Reply("\n".join(lines) or "I found nothing like that here.")


async def show(call: Call) -> Reply:
    def read(stores: Stores, scope: Scope) -> Reply:
        store = stores.compartment
        memory = find_memory(store, scope, call)
        parts = [memory_item(memory), *evidence(store, scope.inside, memory.evidence_id)]
        parts.append(f"Who reads it: {readers_of(stores.tenant, scope, memory.private_to)}.")
        if earlier := Memories(store).history(scope.inside, memory.id):
            shown = f"the newest {_VERSIONS_SHOWN}" if earlier[_VERSIONS_SHOWN:] else "newest first"
            parts.append(f"It replaced {counted(len(earlier), 'version')} ({shown}):")
            parts.append("\n".join(map(memory_item, earlier[:_VERSIONS_SHOWN])))
        return Reply("\n\n".join(parts))

    return await call.in_scope(read)


_QUERY = Option("query", "Any words", required=True, takes_rest=True)

COMMANDS = (
    Command(CommandSpec("memory list", "List what is remembered here", (PAGE,)), list_all),
    Command(
        CommandSpec("memory search", "Search memories and earlier conversations", (_QUERY,)), search
    ),
    Command(CommandSpec("memory show", "Show a memory's evidence and history", (ID,)), show),
)
