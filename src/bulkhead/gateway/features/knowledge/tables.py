"""A compartment's documents, and a tenant's collections. Their passages are in the search index."""

from sqlalchemy import Boolean, Index, Integer, PrimaryKeyConstraint, UniqueConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_compartment,
    in_tenant,
    optional,
    required,
    tenant_table,
)
from bulkhead.gateway.db.tables.handling import (
    AS_PLACE,
    DERIVED,
    IN_FLIGHT,
    NOTHING_SAID,
    PRUNED,
    SET_UP,
    Exported,
    No,
    Planted,
)

knowledge_documents = compartment_table(
    "knowledge_documents",
    required("id"),
    required("name", Prose),
    required("title", Prose),
    required("media_type"),
    required("size", Integer),
    required("sha256"),
    optional("private_to"),
    required("made_at", Instant),
    required("is_indexed", Boolean),
    # Last, so that SQLite can list documents without walking through their texts.
    required("text", Prose),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "id"),
    Index("ix_knowledge_documents_name", "tenant_id", "compartment_id", "name"),
    export=Exported(
        "bulkhead.gateway.features.knowledge.records:KnowledgeDocument",
        name="knowledge",
        left_out={"is_indexed": DERIVED},
    ),
    retention=No("it was added to be kept, and lasts until somebody removes it"),
    places={"private_to": AS_PLACE},
    canary=Planted("document", plant="bulkhead.gateway.features.knowledge.canary:plant"),
)

passages_shown = compartment_table(
    "passages_shown",
    required("run_id"),
    required("number", Integer),
    optional("collection"),
    required("document"),
    required("position", Integer),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "run_id", "number"),
    in_compartment("run_id", "runs"),
    export=IN_FLIGHT,
    retention=PRUNED,
    places={},
    canary=NOTHING_SAID,
)

collections = tenant_table(
    "collections",
    required("id"),
    required("name"),
    required("kind"),
    required("location", Prose),
    optional("tried_at", Instant),
    optional("synced_at", Instant),
    optional("problem", Prose),
    PrimaryKeyConstraint("tenant_id", "id"),
    UniqueConstraint("tenant_id", "name"),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
)

collection_readers = tenant_table(
    "collection_readers",
    required("compartment_id"),
    required("collection_id"),
    required("made_by"),
    required("made_at", Instant),
    optional("from_template", Boolean),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "collection_id"),
    in_tenant("collection_id", "collections", ondelete="CASCADE"),
    in_tenant("compartment_id", "compartments"),
    Index(None, "tenant_id", "collection_id"),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
)

collection_documents = tenant_table(
    "collection_documents",
    required("id"),
    required("collection_id"),
    required("name", Prose),
    required("title", Prose),
    optional("link", Prose),
    required("stamp", Prose),
    required("sha256"),
    required("is_indexed", Boolean),
    optional("problem", Prose),
    PrimaryKeyConstraint("tenant_id", "id"),
    UniqueConstraint("tenant_id", "collection_id", "name"),
    in_tenant("collection_id", "collections", ondelete="CASCADE"),
    export=No("a copy of what its source holds, which a sync makes again"),
    places={},
    canary=No("`verify` gives each collection one, which only its readers may see"),
)

grounded_profiles = tenant_table(
    "grounded_profiles",
    required("profile_id"),
    PrimaryKeyConstraint("tenant_id", "profile_id"),
    in_tenant("profile_id", "profiles", ondelete="CASCADE"),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_rehearse=True,
)
