"""The Slack workspaces that have installed the app. One may be in no tenant yet."""

from sqlalchemy import LargeBinary

from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.db.tables.declare import optional, required, system_table
from bulkhead.gateway.db.tables.handling import (
    CREDENTIAL,
)

installations = system_table(
    "installations",
    required("space", primary_key=True),
    required("key_id"),
    required("sealed", LargeBinary),
    required("installed_at", Instant),
    # The Grid organisation whose token it uses. The row that holds that token names itself.
    optional("organisation"),
    optional("renewing_until", Instant),
    export=CREDENTIAL,
    places={},
)

install_states = system_table(
    "install_states",
    required("digest", primary_key=True),
    required("expires_at", Instant, index=True),
    export=CREDENTIAL,
    places={},
    backed_up=False,
)
