"""A compartment's files. Their contents are rows, so they share its walls, backup and erasure."""

from sqlalchemy import Index, Integer, LargeBinary, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.declare import compartment_table, in_tenant, optional, required
from bulkhead.gateway.db.tables.handling import (
    AS_ADDRESS,
    AS_PLACE,
    DERIVED,
    Expires,
    Exported,
    No,
    Planted,
)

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
    # The run that made it. SQLite stores it after the contents, so it has an index.
    optional("trace"),
    # Last, so that SQLite can list files without walking through their contents.
    required("text", Prose),
    required("content", LargeBinary),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "id"),
    in_tenant("person_id", "people"),
    Index("ix_files_trace", "tenant_id", "compartment_id", "trace"),
    export=Exported(
        "bulkhead.gateway.features.files.records:File",
        left_out={
            "characters": DERIVED,
            "indexed": DERIVED,
            "trace": No("an erasure counts an imported file as its person's alone"),
            "content": No("it goes in as a file of its own"),
        },
    ),
    retention=Expires("made_at", at_once=1),
    places={"private_to": AS_PLACE, "source_key": AS_ADDRESS},
    canary=Planted("file", plant="bulkhead.gateway.features.files.canary:plant"),
)
