"""For migrations: put new tables behind their wall on PostgreSQL."""

from alembic import op

_TENANT = "tenant_id = current_setting('bulkhead.tenant', true)"
_COMPARTMENT = f"{_TENANT} AND compartment_id = current_setting('bulkhead.compartment', true)"


def wall_by_tenant(*tables: str) -> None:
    _wall(tables, _TENANT)


def wall_by_compartment(*tables: str) -> None:
    _wall(tables, _COMPARTMENT)


def _wall(tables: tuple[str, ...], condition: str) -> None:
    if op.get_bind().dialect.name != "postgresql":
        return
    for table in tables:
        op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
        op.execute(f"CREATE POLICY wall ON {table} USING ({condition})")
