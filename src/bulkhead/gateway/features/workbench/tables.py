"""What code leaves behind, and which skills are given to whom."""

from sqlalchemy import ForeignKeyConstraint, Integer, LargeBinary, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.declare import (
    compartment_table,
    in_compartment,
    in_tenant,
    optional,
    required,
    tenant_table,
)
from bulkhead.gateway.db.tables.handling import NOTHING_SAID, SET_UP, Expires, No

working_files = compartment_table(
    "working_files",
    required("session_id"),
    required("path", Prose),
    required("person_id"),
    required("trace"),
    required("made_at", Instant),
    required("size", Integer),
    # What was uploaded is among the compartment's files, and only named here.
    optional("file_id"),
    optional("content", LargeBinary),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "session_id", "path"),
    in_compartment("session_id", "sessions", ondelete="CASCADE"),
    in_tenant("person_id", "people"),
    export=No("a conversation's scratch; what code makes for people is among the files"),
    retention=Expires("made_at", at_once=1),
    places={},
    canary=No("only its own session has it, so `run_code`'s probe writes the canary"),
)

code_runs = compartment_table(
    "code_runs",
    required("id"),
    required("run_id", index=True),
    required("trace"),
    required("made_at", Instant),
    required("code", Prose),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "id"),
    in_compartment("run_id", "runs", ondelete="CASCADE"),
    export=No("it is kept for `why`, and pruned with its turn"),
    retention=Expires("made_at"),
    places={},
    canary=No("no prompt or tool reads it"),
)


def _of_a_skill() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(
        ["tenant_id", "skill"], ["skills.tenant_id", "skills.name"], ondelete="CASCADE"
    )


skills = tenant_table(
    "skills",
    required("name"),
    required("folder"),
    required("description", Prose),
    PrimaryKeyConstraint("tenant_id", "name"),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_rehearse=True,
)

profile_skills = tenant_table(
    "profile_skills",
    required("profile_id"),
    required("skill"),
    PrimaryKeyConstraint("tenant_id", "profile_id", "skill"),
    in_tenant("profile_id", "profiles", ondelete="CASCADE"),
    _of_a_skill(),
    export=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_rehearse=True,
)

compartment_skills = compartment_table(
    "compartment_skills",
    required("skill"),
    PrimaryKeyConstraint("tenant_id", "compartment_id", "skill"),
    _of_a_skill(),
    export=SET_UP,
    retention=SET_UP,
    places={},
    canary=NOTHING_SAID,
    copied_to_rehearse=True,
)
