"""Who may enter the console. It is read before the tenant is known."""

from sqlalchemy import ForeignKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.db.tables.declare import optional, required, system_table
from bulkhead.gateway.db.tables.handling import (
    CREDENTIAL,
)

console_passes = system_table(
    "console_passes",
    required("digest", primary_key=True),
    required("kind"),
    required("tenant_id"),
    optional("space"),
    optional("user_id"),
    required("expires_at", Instant, index=True),
    ForeignKeyConstraint(["tenant_id"], ["tenants.id"], ondelete="CASCADE"),
    export=CREDENTIAL,
    places={},
    backed_up=False,
)
