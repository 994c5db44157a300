"""The search indexes, with a row for each text that can be found. All of it is derived."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    literal_column,
    text,
)

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.compartment import sessions
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_compartment,
    optional,
    partial_index,
    required,
    tenant_table,
)
from bulkhead.gateway.db.tables.handling import AS_PLACE, DERIVED, No

# Every index starts with these, so no query plan can walk through a neighbour's rows.
_OWNERS = ("tenant_id", "compartment_id")


def _searched() -> list[Column[Any]]:
    return [
        required("id", BigInteger),
        required("kind"),
        # New at each change, which is how a process knows that its copy of the row is stale.
        required("stamp", BigInteger),
        required("terms", LargeBinary),
        # Whose vector it is. Empty until an embedder has seen the text.
        required("model"),
        optional("vector", LargeBinary),
    ]


def _passage() -> list[Column[Any]]:
    return [
        optional("document"),
        optional("number", Integer),
        optional("title", Prose),
        optional("heading", Prose),
        optional("page", Integer),
        optional("packed_text", LargeBinary),
    ]


def _where_set(column: str, *further: str) -> Index:
    is_set = text(f"{column} IS NOT NULL")
    name = f"ix_compartment_index_{column}"
    return partial_index(name, *_OWNERS, column, *further, where=is_set)


compartment_index = compartment_table(
    "compartment_index",
    *_searched(),
    optional("private_to"),
    optional("expires_at", Instant),
    optional("memory_id"),
    optional("message_id", BigInteger),
    optional("session_id"),
    optional("turn", BigInteger),
    optional("file_id"),
    optional("person_id"),
    optional("made_at", Instant),
    *_passage(),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    in_compartment("message_id", "messages", ondelete="CASCADE"),
    in_compartment("memory_id", "memories", ondelete="CASCADE"),
    in_compartment("file_id", "files", ondelete="CASCADE"),
    Index("ix_compartment_index_stamp", *_OWNERS, "stamp", "id"),
    Index("ix_compartment_index_model", *_OWNERS, "model", "stamp"),
    _where_set("message_id"),
    _where_set("memory_id"),
    _where_set("file_id"),
    _where_set("document", "number"),
    export=DERIVED,
    retention=No("it goes with its source"),
    places={"private_to": AS_PLACE},
    canary=No("searches look for the canaries of its sources"),
)

collection_index = tenant_table(
    "collection_index",
    required("collection"),
    *_searched(),
    *_passage(),
    PrimaryKeyConstraint("tenant_id", "id"),
    Index("ix_collection_index_stamp", "tenant_id", "collection", "stamp", "id"),
    Index("ix_collection_index_model", "tenant_id", "model", "stamp"),
    Index("ix_collection_index_document", "tenant_id", "collection", "document", "number"),
    export=DERIVED,
    places={},
    canary=No("searches look for the canaries of its sources"),
)

# Not a parameter, which a planner could not match with the index's own condition.
WAS_RESET = sessions.c.reset_after_turn > literal_column("0")

# Without it, each automatic search would read all of a compartment's sessions.
partial_index(
    "ix_sessions_reset",
    *sessions.c[*_OWNERS, "reset_after_turn", "id"],
    where=WAS_RESET,
)
