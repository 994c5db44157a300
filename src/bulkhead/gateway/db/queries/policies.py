"""What compartments and people have narrowed. Every change is a new version."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Row, bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, TenantTopic, now
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.tools import person_policies, rulings, tool_policies
from bulkhead.routing.ids import PersonId
from bulkhead.routing.policy import Policy, Right, Ruling, Source

_OF_COMPARTMENT = walled.select(tool_policies).order_by(tool_policies.c.version.desc()).limit(1)
_OF_PERSON = (
    walled.select(person_policies)
    .where(person_policies.c.person_id == bindparam("person"))
    .order_by(person_policies.c.version.desc())
    .limit(1)
)


def rules_of(stored: Mapping[str, str]) -> dict[str, Right]:
    return {rule: Right(right) for rule, right in stored.items()}


class CompartmentPolicy(CompartmentTopic):
    def current(self) -> Policy:
        return _policy(Source.COMPARTMENT, self._db.run(_OF_COMPARTMENT).first())

    def save(self, rules: Mapping[str, Right], *, by: str) -> Policy:
        """Call `begin_edit` first."""
        version = self.current().version + 1
        self._db.insert(
            tool_policies, version=version, rules=dict(rules), made_by=by, made_at=now()
        )
        Audit(self._db).record(AuditKind.ADMIN, "tool_policy.save", version=version)
        return Policy(Source.COMPARTMENT, version, rules)


class PersonPolicies(TenantTopic):
    def current(self, person: PersonId) -> Policy:
        return _policy(Source.PERSON, self._db.run(_OF_PERSON, {"person": person}).first())

    def save(self, person: PersonId, rules: Mapping[str, Right]) -> Policy:
        """Call `begin_edit` first."""
        version = self.current(person).version + 1
        self._db.insert(
            person_policies, person_id=person, version=version, rules=dict(rules), made_at=now()
        )
        Audit(self._db).record(
            AuditKind.PERMISSION, "own_policy.save", personal=True, version=version
        )
        return Policy(Source.PERSON, version, rules)


class Rulings(CompartmentTopic):
    """What the gate decided about each call."""

    def record(self, trace: str, tool: str, ruling: Ruling, *, is_known: bool) -> None:
        self._db.insert(
            rulings,
            run_id=trace,
            tool=tool,
            verdict=ruling.right,
            source=ruling.source,
            profile=ruling.profile,
            rule=ruling.rule,
            version=ruling.version,
            made_at=now(),
        )
        Audit(self._db).record(
            AuditKind.PERMISSION,
            f"tool.{ruling.right}",
            trace=trace,
            # A model can put any words in the name of a tool that does not exist.
            tool=tool if is_known else None,
            source=ruling.source,
            version=ruling.version,
        )

    def of_run(self, trace: str) -> list[tuple[str, Ruling]]:
        query = self._db.select(rulings).where(rulings.c.run_id == trace).order_by(rulings.c.id)
        return [
            (
                row.tool,
                Ruling(Right(row.verdict), Source(row.source), row.rule, row.version, row.profile),
            )
            for row in self._db.run(query)
        ]


def _policy(source: Source, row: Row[Any] | None) -> Policy:
    return Policy(source, row.version, rules_of(row.rules)) if row else Policy(source)
