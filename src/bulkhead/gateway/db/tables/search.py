"""A compartment's search index. All of it is derived, and goes when its source goes."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    literal_column,
)

from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.db.tables.compartment import sessions
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_compartment,
    optional,
    required,
)
from bulkhead.gateway.db.tables.handling import (
    AS_PLACE,
    DERIVED,
    No,
)

# Every index starts with these, so no query plan can walk through a neighbour's rows.
_OWNERS = ("tenant_id", "compartment_id")


def _facts() -> list[Column[Any]]:
    """What filtering and scoring need. Postings repeat it, so that reading them takes no join."""
    return [
        required("length", Integer),
        optional("private_to"),
        optional("session_id"),
        optional("turn", BigInteger),
        optional("expires_at", Instant),
    ]


_FACTS = [column.name for column in _facts()]

search_entries = compartment_table(
    "search_entries",
    required("id", BigInteger),
    optional("message_id", BigInteger),
    optional("memory_id"),
    *_facts(),
    # New at each indexing, so that a vector made from an earlier wording is not saved.
    required("stamp"),
    # Whose vector it is. Empty until an embedder has seen the text.
    required("model"),
    optional("vector", LargeBinary),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    in_compartment("message_id", "messages", ondelete="CASCADE"),
    in_compartment("memory_id", "memories", ondelete="CASCADE"),
    # Statistics are read from this alone, since vectors make the table's rows wide.
    Index("ix_search_entries_facts", *_OWNERS, "id", *_FACTS),
    Index("ix_search_entries_message", *_OWNERS, "message_id"),
    Index("ix_search_entries_memory", *_OWNERS, "memory_id"),
    # It holds what the filter reads, or SQLite would look for a line's neighbours in the facts.
    Index(
        "ix_search_entries_session",
        *_OWNERS,
        "session_id",
        "id",
        "private_to",
        "turn",
        "expires_at",
    ),
    Index("ix_search_entries_model", *_OWNERS, "model", "id"),
    export=DERIVED,
    retention=No("it goes with its source"),
    places={"private_to": AS_PLACE},
    canary=No("searches look for the canaries of its sources"),
)

search_postings = compartment_table(
    "search_postings",
    required("term"),
    required("entry_id", BigInteger),
    required("times", Integer),
    *_facts(),
    PrimaryKeyConstraint(*_OWNERS, "term", "entry_id", postgresql_include=["times", *_FACTS]),
    in_compartment("entry_id", "search_entries", ondelete="CASCADE"),
    Index("ix_search_postings_entry", *_OWNERS, "entry_id"),
    export=DERIVED,
    retention=No("it goes with its source"),
    places={"private_to": AS_PLACE},
    canary=No("searches look for the canaries of its sources"),
    sqlite_with_rowid=False,
)

# Not a parameter, which a planner could not match with the index's own condition.
WAS_RESET = sessions.c.reset_after_turn > literal_column("0")

# Without it, each statement of an automatic search would read all of a compartment's sessions.
Index(
    "ix_sessions_reset",
    *sessions.c[*_OWNERS, "reset_after_turn", "id"],
    sqlite_where=WAS_RESET,
    postgresql_where=WAS_RESET,
)
