"""In each, `trace` names the run that gave the answer."""

from sqlalchemy import Boolean, PrimaryKeyConstraint

from bulkhead.gateway.db.tables.columns import Instant, Prose
from bulkhead.gateway.db.tables.declare import compartment_table, in_tenant, optional, required
from bulkhead.gateway.db.tables.handling import AS_PLACE, NOTHING_SAID, Expires, Exported, No

_RECORDS = "bulkhead.gateway.features.feedback.records"
_FOR_STAFF = No("no prompt or tool reads it")
_OWNERS = ("tenant_id", "compartment_id")

# Apart from their comments, so that a month's figures outlast what was said.
ratings = compartment_table(
    "ratings",
    required("trace"),
    required("person_id"),
    required("is_good", Boolean),
    optional("private_to"),
    required("made_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "trace", "person_id"),
    in_tenant("person_id", "people"),
    export=Exported(f"{_RECORDS}:Rating"),
    retention=NOTHING_SAID,
    places={"private_to": AS_PLACE},
    canary=NOTHING_SAID,
)

rating_comments = compartment_table(
    "rating_comments",
    required("trace"),
    required("person_id"),
    required("text", Prose),
    optional("private_to"),
    required("made_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "trace", "person_id"),
    in_tenant("person_id", "people"),
    export=Exported(f"{_RECORDS}:RatingComment"),
    retention=Expires("made_at"),
    places={"private_to": AS_PLACE},
    canary=_FOR_STAFF,
)

# Its person is whoever asked, so that the question is erased with them.
saved_questions = compartment_table(
    "saved_questions",
    required("trace"),
    required("person_id"),
    required("text", Prose),
    optional("private_to"),
    required("made_at", Instant),
    PrimaryKeyConstraint(*_OWNERS, "trace"),
    in_tenant("person_id", "people"),
    export=Exported(f"{_RECORDS}:SavedQuestion"),
    retention=Expires("made_at"),
    places={"private_to": AS_PLACE},
    canary=_FOR_STAFF,
)
