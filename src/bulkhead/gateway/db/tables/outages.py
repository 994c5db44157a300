"""What lets the gateway make up for a time when it, or a platform, was away."""

from sqlalchemy import Boolean

from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.db.tables.declare import optional, required, system_table
from bulkhead.gateway.db.tables.handling import (
    THIS_INSTALL,
)

waiting_messages = system_table(
    "waiting_messages",
    required("key", primary_key=True),
    required("conversation"),
    required("address"),
    required("message_id"),
    required("user_id"),
    required("sent_at", Instant),
    required("is_addressed", Boolean),
    required("failure"),
    export=THIS_INSTALL,
    places={},
)

listening = system_table(
    "listening",
    required("platform", primary_key=True),
    required("heard_until", Instant),
    export=THIS_INSTALL,
    places={},
)

channel_categories = system_table(
    "channel_categories",
    required("channel", primary_key=True),
    optional("category"),
    export=THIS_INSTALL,
    places={},
)
