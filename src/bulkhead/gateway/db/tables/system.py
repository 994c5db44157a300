"""Tables that are read before the tenant is known."""

from sqlalchemy import JSON, Boolean, ForeignKeyConstraint, Index, Integer, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Serial
from bulkhead.gateway.db.tables.declare import in_tenant, optional, required, system_table
from bulkhead.gateway.db.tables.handling import (
    AS_ADDRESS,
    AS_PLACE,
    DERIVED,
    IN_FLIGHT,
    SET_UP,
    THIS_INSTALL,
    ExportedInPart,
)

tenants = system_table(
    "tenants",
    required("id", primary_key=True),
    required("name", unique=True),
    required("admin_space"),
    required("admins", JSON),
    required("staff_roles", JSON),
    required("models", JSON),
    required("last_epoch", Integer),
    export=ExportedInPart(("name",), the_rest=SET_UP),
    places={},
)

spaces = system_table(
    "spaces",
    required("space", primary_key=True),
    required("tenant_id", index=True),
    ForeignKeyConstraint(["tenant_id"], ["tenants.id"]),
    export=SET_UP,
    places={},
)

visits = system_table(
    "visits",
    required("platform"),
    required("user_id"),
    required("space"),
    required("is_home", Boolean),
    PrimaryKeyConstraint("platform", "user_id", "space"),
    ForeignKeyConstraint(["space"], ["spaces.space"]),
    export=THIS_INSTALL,
    places={},
)

claims = system_table(
    "claims",
    required("key", primary_key=True),
    required("conversation"),
    required("position"),
    required("message_id"),
    required("accepted", Boolean),
    required("sent_at", Instant, index=True),
    Index(None, "conversation", "position"),
    export=THIS_INSTALL,
    places={"key": AS_ADDRESS, "conversation": AS_ADDRESS},
)

bookmarks = system_table(
    "bookmarks",
    required("conversation", primary_key=True),
    required("message_id"),
    export=THIS_INSTALL,
    places={},
)

notices = system_table(
    "notices",
    required("subject", primary_key=True),
    required("told_at", Instant),
    export=THIS_INSTALL,
    places={},
)

copies = system_table(
    "copies",
    required("key"),
    required("tenant_id"),
    required("compartment_id"),
    PrimaryKeyConstraint("key", "compartment_id"),
    in_tenant("compartment_id", "compartments"),
    export=DERIVED,
    places={"key": AS_ADDRESS},
)

inbox = system_table(
    "inbox",
    required("id", Serial, primary_key=True),
    required("trace", unique=True),
    required("key", unique=True),
    required("tenant_id"),
    required("compartment_id"),
    required("session_id"),
    required("epoch", Integer),
    required("space"),
    required("channel"),
    required("address"),
    required("message_id"),
    required("user_id"),
    required("reads_tail", Boolean),
    required("state"),
    optional("halt"),
    required("attempts", Integer),
    required("sent_at", Instant),
    optional("parked_until", Instant),
    optional("schedule_id"),
    optional("seen"),
    in_tenant("compartment_id", "compartments"),
    Index(None, "session_id", "state", "id"),
    Index(None, "state", "compartment_id"),
    Index(None, "channel", "user_id", "id"),
    export=IN_FLIGHT,
    places={"channel": AS_PLACE, "key": AS_ADDRESS, "address": AS_ADDRESS},
    # Its ids order the transcript, so SQLite must never use one twice.
    sqlite_autoincrement=True,
)
