"""The memory that `verify` plants."""

from bulkhead.gateway.contracts.canaries import Seed
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Memory, Origin, Subject


def plant(store: CompartmentStore, seed: Seed) -> str:
    memory = Memory(
        subject=Subject.TEAM,
        text=seed.sentence,
        private_to=seed.private_to,
        confidence=Confidence.EXPLICIT,
        origin=Origin.USER,
        person_id=seed.person,
        approver_id=seed.person,
        approver=seed.person_name,
    )
    Memories(store).add(memory)
    return memory.id
