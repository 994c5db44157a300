"""Jobs that consolidate a compartment's memory. Each holds where it came from, and no rights."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from sqlalchemy import Row

from bulkhead.gateway.db.handle import CompartmentKey, Topic
from bulkhead.gateway.features.memory.tables import consolidations
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True, kw_only=True)
class DueConsolidation:
    compartment: CompartmentKey
    private_to: Place | None
    """Each private place is consolidated apart, so that nothing of it gets out."""
    epoch: int
    address: Address
    user: UserId
    due_at: datetime

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        return cls(
            compartment=CompartmentKey(row.tenant_id, row.compartment_id),
            private_to=Place.parse(row.private_to) if row.private_to else None,
            epoch=row.epoch,
            address=Address.parse(row.address),
            user=row.user_id,
            due_at=row.due_at,
        )


class Consolidations(Topic):
    def schedule(self, job: DueConsolidation) -> None:
        """Also puts off the compartment's other jobs: it is not idle yet."""
        self._db.change(consolidations, {"compartment_id": job.compartment.id}, due_at=job.due_at)
        self._db.upsert(
            consolidations,
            tenant_id=job.compartment.tenant,
            compartment_id=job.compartment.id,
            private_to=str(job.private_to or ""),
            epoch=job.epoch,
            address=str(job.address),
            user_id=job.user,
            due_at=job.due_at,
        )
