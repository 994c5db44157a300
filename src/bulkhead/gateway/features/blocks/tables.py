"""Blocks: texts that a tenant owns, and that several assistants hold at once."""

from sqlalchemy import Boolean, Index, Integer, PrimaryKeyConstraint, UniqueConstraint, text

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_compartment,
    in_tenant,
    optional,
    partial_index,
    required,
    tenant_table,
)
from bulkhead.gateway.db.tables.handling import (
    HISTORY,
    IN_FLIGHT,
    NOTHING_SAID,
    PRUNED,
    ExportedInPart,
    Planted,
)

blocks = tenant_table(
    "blocks",
    required("id"),
    required("label", info={"names_in_audit": "block"}),
    required("description", Prose),
    required("example", Prose),
    required("size_limit", Integer),
    required("review", Boolean),
    required("stale_days", Integer),
    required("version", Integer),
    PrimaryKeyConstraint("tenant_id", "id"),
    UniqueConstraint("tenant_id", "label"),
    export=ExportedInPart(
        ("label", "description", "example", "size_limit", "review", "stale_days"), the_rest=HISTORY
    ),
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={"description": "", "example": "", "version": 0},
    copied_to_rehearse=True,
)

block_versions = tenant_table(
    "block_versions",
    required("block_id"),
    required("version", Integer),
    required("text", Prose),
    required("author"),
    optional("person_id"),
    optional("profile"),
    optional("trace"),
    required("made_at", Instant),
    PrimaryKeyConstraint("tenant_id", "block_id", "version"),
    in_tenant("block_id", "blocks", ondelete="CASCADE"),
    in_tenant("person_id", "people"),
    export=ExportedInPart(("text", "person_id"), the_rest=HISTORY),
    places={},
    canary=Planted("private block", plant=None),
    copied_to_rehearse=True,
)

block_holders = tenant_table(
    "block_holders",
    required("block_id"),
    required("compartment_id"),
    required("profile_id"),
    required("writes", Boolean),
    required("outsiders", Boolean),
    required("detached", Boolean),
    required("made_by"),
    required("made_at", Instant),
    optional("from_template", Boolean),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "block_id", "profile_id"),
    in_tenant("block_id", "blocks", ondelete="CASCADE"),
    in_tenant("compartment_id", "compartments"),
    Index(None, "tenant_id", "block_id"),
    partial_index(
        "uq_block_holders_one_writer",
        "tenant_id",
        "block_id",
        unique=True,
        where=text("writes"),
    ),
    export=ExportedInPart(("profile_id", "writes", "outsiders", "detached"), the_rest=HISTORY),
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
    copied_to_rehearse=True,
)

blocks_shown = compartment_table(
    "blocks_shown",
    required("run_id"),
    required("block_id"),
    required("version", Integer),
    optional("told_of", Integer),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "run_id", "block_id"),
    in_compartment("run_id", "runs"),
    export=IN_FLIGHT,
    retention=PRUNED,
    places={},
    canary=NOTHING_SAID,
)
