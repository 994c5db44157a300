"""The Slack workspaces that have installed the app. One may be in no tenant yet."""

from sqlalchemy import LargeBinary

from bulkhead.gateway.store.tables.columns import Instant
from bulkhead.gateway.store.tables.declare import required, system_table

installations = system_table(
    "installations",
    required("space", primary_key=True),
    required("key_id"),
    required("sealed", LargeBinary),
    required("installed_at", Instant),
)
