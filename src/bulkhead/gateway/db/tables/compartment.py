"""A compartment's conversations, run state and outbox."""

from sqlalchemy import JSON, Index, Integer, PrimaryKeyConstraint, UniqueConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose, Serial
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_compartment,
    in_tenant,
    optional,
    required,
)
from bulkhead.gateway.db.tables.handling import (
    AS_ADDRESS,
    AS_PLACE,
    IN_FLIGHT,
    LINE_ORDER,
    NOTHING_SAID,
    PRUNED,
    Expires,
    Exported,
    No,
    Planted,
)

_OWNERS = ("tenant_id", "compartment_id")


sessions = compartment_table(
    "sessions",
    required("id"),
    required("conversation"),
    required("epoch", Integer),
    required("fence", Integer),
    required("reset_after_turn", Serial),
    optional("reset_at", Instant),
    required("last_turn", Serial),
    required("consolidated_turn", Serial),
    optional("private_to"),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    UniqueConstraint(*_OWNERS, "conversation", "epoch"),
    export=Exported("bulkhead.gateway.db.records:Session", left_out={"fence": IN_FLIGHT}),
    retention=NOTHING_SAID,
    places={"conversation": AS_PLACE, "private_to": AS_PLACE},
    canary=NOTHING_SAID,
)

messages = compartment_table(
    "messages",
    required("id", Serial, primary_key=True),
    required("session_id"),
    required("turn", Serial),
    required("kind"),
    required("person_id"),
    required("speaker", Prose),
    required("text", Prose),
    optional("details", JSON),
    optional("source_key"),
    optional("private_to"),
    required("said_at", Instant),
    UniqueConstraint(*_OWNERS, "id"),
    in_compartment("session_id", "sessions"),
    in_tenant("person_id", "people"),
    Index(None, "session_id", "turn", "id"),
    Index(None, "source_key"),
    export=Exported("bulkhead.gateway.db.records:Message"),
    retention=Expires("said_at"),
    places={"private_to": AS_PLACE, "source_key": AS_ADDRESS},
    canary=Planted("conversation", plant=None),
    sqlite_autoincrement=True,
)

runs = compartment_table(
    "runs",
    required("id"),
    required("session_id"),
    required("turn", Serial),
    required("person_id"),
    required("profile_id"),
    required("profile_version", Integer),
    required("status"),
    optional("report", JSON),
    required("started_at", Instant),
    optional("ended_at", Instant),
    optional("parent_id"),
    optional("question_id", Serial),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    in_compartment("session_id", "sessions"),
    in_tenant("person_id", "people"),
    in_tenant("profile_id", "profiles"),
    Index(None, "session_id", "turn"),
    export=Exported("bulkhead.gateway.db.records:Run", left_out={"question_id": IN_FLIGHT}),
    retention=PRUNED,
    places={},
    canary=NOTHING_SAID,
)

steps = compartment_table(
    "steps",
    required("id", Serial, primary_key=True),
    required("run_id"),
    required("kind"),
    required("name"),
    required("outcome"),
    required("input_tokens", Integer),
    required("output_tokens", Integer),
    required("ended_at", Instant),
    in_compartment("run_id", "runs"),
    export=Exported("bulkhead.gateway.db.records:Step", left_out={"id": LINE_ORDER}),
    retention=PRUNED,
    places={},
    canary=NOTHING_SAID,
)

checkpoints = compartment_table(
    "checkpoints",
    required("run_id"),
    required("message_id", Serial, index=True),
    PrimaryKeyConstraint(*_OWNERS, "run_id", "message_id"),
    in_compartment("run_id", "runs"),
    in_compartment("message_id", "messages", ondelete="CASCADE"),
    export=IN_FLIGHT,
    retention=PRUNED,
    places={},
    canary=NOTHING_SAID,
)

ledger = compartment_table(
    "ledger",
    required("id", Serial, primary_key=True),
    required("run_id"),
    required("name"),
    required("state"),
    required("intended_at", Instant),
    optional("settled_at", Instant),
    optional("hash_before"),
    optional("hash_after"),
    in_compartment("run_id", "runs"),
    export=Exported(
        "bulkhead.gateway.db.records:LedgerEntry", name="effects", left_out={"id": LINE_ORDER}
    ),
    retention=PRUNED,
    places={},
    canary=NOTHING_SAID,
)

outbox = compartment_table(
    "outbox",
    required("id", Serial, primary_key=True),
    required("key", unique=True),
    required("session_id"),
    required("turn", Serial, index=True),
    required("kind"),
    required("text", Prose),
    required("buttons", JSON),
    optional("whisper_to"),
    required("state"),
    optional("attempted_at", Instant),
    optional("message_id"),
    optional("file_id"),
    optional("appearance", JSON),
    optional("staff_place"),
    in_compartment("session_id", "sessions"),
    export=IN_FLIGHT,
    retention=PRUNED,
    places={"staff_place": AS_PLACE},
    canary=No("every post is searched for canaries"),
)
