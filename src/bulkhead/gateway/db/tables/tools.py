"""Tool servers, policies and secrets, and the run state of tool calls."""

from sqlalchemy import JSON, Boolean, Integer, LargeBinary, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose, Serial
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_compartment,
    in_tenant,
    optional,
    required,
    tenant_table,
)
from bulkhead.gateway.db.tables.handling import (
    CREDENTIAL,
    HISTORY,
    IN_FLIGHT,
    LINE_ORDER,
    NOTHING_SAID,
    PRUNED,
    SET_UP,
    Exported,
    ExportedInPart,
    No,
    Planted,
)

_OWNERS = ("tenant_id", "compartment_id")

tool_servers = tenant_table(
    "tool_servers",
    required("name"),
    required("definition", JSON),
    PrimaryKeyConstraint("tenant_id", "name"),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
    copied_to_rehearse=True,
)

person_policies = tenant_table(
    "person_policies",
    required("person_id"),
    required("version", Integer),
    required("rules", JSON),
    required("made_at", Instant),
    PrimaryKeyConstraint("tenant_id", "person_id", "version"),
    in_tenant("person_id", "people"),
    export=ExportedInPart(("person_id", "rules"), the_rest=HISTORY),
    places={},
    canary=NOTHING_SAID,
)

tool_policies = compartment_table(
    "tool_policies",
    required("version", Integer),
    required("rules", JSON),
    required("made_by"),
    required("made_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "version"),
    export=Exported("bulkhead.gateway.db.records:ToolPolicy"),
    retention=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_rehearse=True,
)

rulings = compartment_table(
    "rulings",
    required("id", Serial, primary_key=True),
    required("run_id"),
    required("tool"),
    required("verdict"),
    required("source"),
    required("profile"),
    required("rule"),
    required("version", Integer),
    required("made_at", Instant),
    in_compartment("run_id", "runs"),
    export=Exported("bulkhead.gateway.db.records:Ruling", left_out={"id": LINE_ORDER}),
    retention=PRUNED,
    places={},
    canary=NOTHING_SAID,
)

approvals = compartment_table(
    "approvals",
    required("id"),
    required("run_id", index=True),
    required("session_id", index=True),
    required("turn", Serial),
    required("position", Integer),
    required("person_id"),
    required("tool"),
    required("arguments", JSON),
    required("question", Prose),
    required("asker_is_staff", Boolean),
    required("approvers", JSON),
    required("needs_admin", Boolean),
    required("state"),
    optional("decided_by"),
    required("carried_out", Boolean),
    required("expires_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    in_compartment("run_id", "runs"),
    in_compartment("session_id", "sessions"),
    in_tenant("person_id", "people"),
    export=Exported(
        "bulkhead.gateway.db.records:Approval",
        left_out={"arguments": IN_FLIGHT, "question": IN_FLIGHT, "carried_out": IN_FLIGHT},
    ),
    retention=PRUNED,
    places={},
    canary=No("its texts are blanked when the turn ends"),
)

long_results = compartment_table(
    "long_results",
    required("id"),
    required("run_id", index=True),
    required("text", Prose),
    PrimaryKeyConstraint(*_OWNERS, "id"),
    in_compartment("run_id", "runs"),
    export=IN_FLIGHT,
    retention=PRUNED,
    places={},
    canary=No("only the run that made it can ask for it"),
)

cached_results = compartment_table(
    "cached_results",
    required("key"),
    required("person_id"),
    required("text", Prose),
    required("expires_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "key"),
    in_tenant("person_id", "people"),
    export=No("business data, which is read live"),
    retention=No("it has a shorter time of its own"),
    places={},
    canary=No("it holds what a tool server said, and `verify` calls none"),
)

secrets = compartment_table(
    "secrets",
    required("name"),
    required("key_id"),
    required("sealed", LargeBinary),
    required("stamp"),
    required("set_by"),
    required("set_at", Instant),
    optional("expires_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "name"),
    export=CREDENTIAL,
    retention=SET_UP,
    places={},
    canary=Planted("secret", plant=None),
    copied_to_verify={"key_id": "", "sealed": b""},
)

variables = compartment_table(
    "variables",
    required("name"),
    required("value", Prose),
    required("set_by"),
    required("set_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "name"),
    export=Exported("bulkhead.gateway.db.records:Variable"),
    retention=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
    copied_to_rehearse=True,
)
