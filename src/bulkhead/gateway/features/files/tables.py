"""A compartment's files. Their contents are rows, so they share its walls, backup and erasure."""

from sqlalchemy import Integer, LargeBinary, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.declare import compartment_table, in_tenant, optional, required

files = compartment_table(
    "files",
    required("id"),
    required("name", Prose),
    required("media_type"),
    required("size", Integer),
    required("sha256"),
    required("person_id"),
    optional("source_key"),
    optional("private_to"),
    required("made_at", Instant),
    required("characters", Integer),
    required("indexed", Integer),
    # Last, so that SQLite can list files without walking through their contents.
    required("text", Prose),
    required("content", LargeBinary),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "id"),
    in_tenant("person_id", "people"),
)
