"""What a confirmation or a `connect` link will do. A link is read before the tenant is known."""

from sqlalchemy import ForeignKeyConstraint, LargeBinary

from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.db.tables.declare import required, system_table
from bulkhead.gateway.db.tables.handling import (
    CREDENTIAL,
)

one_time_records = system_table(
    "one_time_records",
    required("digest", primary_key=True),
    required("tenant_id"),
    required("sealed", LargeBinary),
    required("expires_at", Instant, index=True),
    ForeignKeyConstraint(["tenant_id"], ["tenants.id"], ondelete="CASCADE"),
    export=CREDENTIAL,
    places={},
    backed_up=False,
)
