"""A compartment that an import is still filling has a stand-in name and no owner."""

from datetime import datetime

from bulkhead.gateway.db.handle import CompartmentKey, Topic, new_id, now
from bulkhead.gateway.db.tables.erasure import unfinished_imports
from bulkhead.gateway.db.tables.tenant import compartments
from bulkhead.routing.bindings import Compartment


def stand_in_name() -> str:
    return f"importing-{new_id()}"


class UnfinishedImports(Topic):
    def begin(self, key: CompartmentKey) -> None:
        self._db.insert(
            unfinished_imports, compartment_id=key.id, tenant_id=key.tenant, began_at=now()
        )

    def finish(self, whole: Compartment) -> None:
        """Takes its tenant's handle."""
        self._db.remove(unfinished_imports, compartment_id=whole.id)
        self._db.change(compartments, {"id": whole.id}, name=whole.name, owner_id=whole.owner)

    def begun_before(self, moment: datetime) -> list[CompartmentKey]:
        query = self._db.select(unfinished_imports).where(unfinished_imports.c.began_at < moment)
        return [CompartmentKey(row.tenant_id, row.compartment_id) for row in self._db.run(query)]
