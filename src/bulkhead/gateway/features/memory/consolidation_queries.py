"""Jobs that consolidate a compartment's memory. Each holds where it came from, and no rights."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import or_

from bulkhead.gateway.db.handle import CompartmentKey, Topic, now
from bulkhead.gateway.features.memory.tables import consolidations
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import Platform, UserId
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    compartment: CompartmentKey
    private_to: Place | None
    """Each private place is consolidated apart, so that nothing of it gets out."""
    epoch: int
    address: Address
    user: UserId
    due_at: datetime


class Consolidations(Topic):
    def schedule(self, job: Job) -> None:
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

    def next_due(self, platforms: Collection[Platform]) -> Job | None:
        served = or_(*(consolidations.c.address.startswith(f"{name}/") for name in platforms))
        query = self._db.select(consolidations).where(consolidations.c.due_at <= now(), served)
        row = self._db.run(query.order_by(consolidations.c.due_at).limit(1)).first()
        if row is None:
            return None
        return Job(
            compartment=CompartmentKey(row.tenant_id, row.compartment_id),
            private_to=Place.parse(row.private_to) if row.private_to else None,
            epoch=row.epoch,
            address=Address.parse(row.address),
            user=row.user_id,
            due_at=row.due_at,
        )

    def take(self, job: Job) -> bool:
        """False if another worker has it, or a newer turn has put it off."""
        return self._db.remove(
            consolidations,
            compartment_id=job.compartment.id,
            private_to=str(job.private_to or ""),
            due_at=job.due_at,
        )
