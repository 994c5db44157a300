"""Memories in a prompt, and in search."""

from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.contracts.context import (
    ContextSource,
    Description,
    Placement,
    Proposed,
    Reading,
)
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.memory.queries import Memories, Memory, MemoryNotes
from bulkhead.gateway.features.memory.tables import memories
from bulkhead.gateway.features.memory.words import memory_item
from bulkhead.gateway.services.prompt.quotations import QUOTED_CHARACTERS
from bulkhead.gateway.services.prompt.report import Dropped, Report
from bulkhead.gateway.services.search import SearchSource
from bulkhead.routing.scope import Scope

_MEMORIES_READ = 300
_FURTHER = "- Further memories, which go in only when a search finds them"


def _read(reading: Reading) -> Proposed:
    memories = Memories(reading.store)
    found = memories.foremost(reading.scope.inside, limit=_MEMORIES_READ + 1)
    return propose(found, memories.policy().version)


def propose(found: list[Memory], policy_version: int) -> Proposed:
    read, further = found[:_MEMORIES_READ], found[_MEMORIES_READ:]
    notes = MemoryNotes(
        policy_version=policy_version,
        more_memories=any(not memory.expired for memory in further),
        dropped_memories={memory.id: Dropped.EXPIRED for memory in read if memory.expired},
    )
    live = [memory for memory in read if memory.id not in notes.dropped_memories]
    return Proposed(parts=live, notes=notes)


def _describe(store: CompartmentStore, scope: Scope, report: Report) -> Description:
    notes = report.notes(MemoryNotes)
    used = Memories(store).by_id(scope.inside, notes.memories)
    gone = len(notes.memories) - len(used)
    return Description(
        used=[memory_item(memory, brief=True) for memory in used],
        gone=[f"- {counted(gone, 'memory', 'memories')}, since forgotten"] if gone else [],
        left_out=[
            f"- `{memory.id}` {escape(clip(memory.text, QUOTED_CHARACTERS))}: "
            f"{notes.dropped_memories[memory.id]}"
            for memory in Memories(store).by_id(scope.inside, notes.dropped_memories.keys())
        ],
        always_listed=[_FURTHER] if notes.more_memories else [],
        versions=[f"memory policy version {notes.policy_version}"],
    )


SOURCE = ContextSource(
    read=_read,
    placement=Placement.BEFORE_CONVERSATION,
    share=0.35,
    peoples_rows={"memories": memories},
    fills_spare_room=True,
    best_last=True,
    notes=MemoryNotes,
    describe=_describe,
)
SEARCH_SOURCE = SearchSource(
    load=lambda store, inside, ids: {each.id: each for each in Memories(store).by_id(inside, ids)},
    texts=lambda store, ids: Memories(store).texts(ids),
    reindex=lambda store, after, limit: Memories(store).reindex(after, limit),
)
