"""A tenant's configuration."""

from sqlalchemy import JSON, Boolean, Index, Integer, PrimaryKeyConstraint, UniqueConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.declare import in_tenant, optional, required, tenant_table
from bulkhead.gateway.db.tables.handling import (
    AS_PLACE,
    HISTORY,
    NOTHING_SAID,
    SET_UP,
    THIS_INSTALL,
    ExportedInPart,
)

people = tenant_table(
    "people",
    required("id"),
    required("created_at", Instant),
    PrimaryKeyConstraint("tenant_id", "id"),
    export=ExportedInPart(("id",), the_rest=THIS_INSTALL),
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
    copied_to_rehearse=True,
)

identities = tenant_table(
    "identities",
    required("space"),
    required("user_id"),
    required("person_id"),
    PrimaryKeyConstraint("tenant_id", "space", "user_id"),
    in_tenant("person_id", "people"),
    export=ExportedInPart(("space", "user_id", "person_id")),
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
    copied_to_rehearse=True,
)

stewards = tenant_table(
    "stewards",
    required("channel"),
    required("user_id"),
    required("seen_at", Instant),
    PrimaryKeyConstraint("tenant_id", "channel", "user_id"),
    export=THIS_INSTALL,
    places={"channel": AS_PLACE},
    canary=NOTHING_SAID,
)

profiles = tenant_table(
    "profiles",
    required("id"),
    required("name"),
    required("version", Integer),
    PrimaryKeyConstraint("tenant_id", "id"),
    UniqueConstraint("tenant_id", "name"),
    export=ExportedInPart(("id", "name"), the_rest=HISTORY),
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
    copied_to_rehearse=True,
)

profile_versions = tenant_table(
    "profile_versions",
    required("profile_id"),
    required("version", Integer),
    required("persona", Prose),
    optional("model"),
    optional("fallback_model"),
    required("offered_to", JSON),
    required("made_by"),
    required("made_at", Instant),
    optional("tools", JSON),
    optional("approvers", JSON),
    optional("consults", JSON),
    optional("team", JSON),
    optional("agent", JSON),
    PrimaryKeyConstraint("tenant_id", "profile_id", "version"),
    in_tenant("profile_id", "profiles"),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={"persona": ""},
    copied_to_rehearse=True,
)

compartments = tenant_table(
    "compartments",
    required("id"),
    required("name"),
    optional("audience"),
    required("made_in"),
    optional("owner_id"),
    required("created_at", Instant),
    PrimaryKeyConstraint("tenant_id", "id"),
    UniqueConstraint("tenant_id", "name"),
    UniqueConstraint("tenant_id", "owner_id"),
    in_tenant("owner_id", "people"),
    export=ExportedInPart(("id", "name", "audience", "made_in", "owner_id", "created_at")),
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
    copied_to_rehearse=True,
)

# `Bindings.move` follows a renumbered channel, since each change goes into the audit record.
bindings = tenant_table(
    "bindings",
    required("place"),
    required("space"),
    optional("channel"),
    required("state"),
    optional("hold"),
    required("closed_in_chat", Boolean),
    optional("profile_id"),
    optional("target"),
    optional("compartment_id"),
    optional("admit", JSON),
    optional("respond"),
    optional("threads", Boolean),
    optional("audience"),
    required("private", Boolean),
    required("muted", Boolean),
    required("epoch", Integer),
    optional("history_from", Instant),
    optional("changed_at", Instant),
    optional("bound_by"),
    optional("bound_at", Instant),
    optional("handed_off_in", Integer),
    optional("template"),
    PrimaryKeyConstraint("tenant_id", "place"),
    in_tenant("profile_id", "profiles"),
    in_tenant("compartment_id", "compartments"),
    Index(None, "tenant_id", "space", "channel"),
    Index(None, "tenant_id", "compartment_id"),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={"handed_off_in": None, "template": None},
    copied_to_rehearse=True,
)

templates = tenant_table(
    "templates",
    required("name"),
    required("fields", JSON),
    PrimaryKeyConstraint("tenant_id", "name"),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_rehearse=True,
)

slots = tenant_table(
    "slots",
    required("place"),
    required("binding"),
    required("epoch", Integer),
    required("compartment_id"),
    PrimaryKeyConstraint("tenant_id", "place", "binding", "epoch"),
    in_tenant("compartment_id", "compartments"),
    export=SET_UP,
    places={"place": AS_PLACE, "binding": AS_PLACE},
    canary=NOTHING_SAID,
    copied_to_verify={},
    copied_to_rehearse=True,
)
