"""Routing decisions, as the audit record keeps them."""

from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.audit import audit
from bulkhead.routing.bindings import State
from bulkhead.routing.decisions import Chain, Link, Reason, Refused, Routed
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place
from bulkhead.routing.roles import account


@dataclass(frozen=True, slots=True)
class Recorded:
    made_at: datetime
    reason: Reason
    chain: Chain
    trace: str | None
    failure: str | None = None
    """The platform's call that failed, and its error."""


class Decisions(TenantTopic):
    def record(
        self,
        channel: Place,
        user: UserId,
        decision: Routed | Refused,
        trace: str | None,
        failure: str | None = None,
        *,
        scheduled: bool = False,
    ) -> None:
        scope = decision.scope if isinstance(decision, Routed) else None
        Audit(self._db).record(
            AuditKind.ROUTING,
            decision.reason,
            actor=account(channel.space, user),
            place=channel,
            compartment=scope.compartment.id if scope else None,
            personal=bool(scope and scope.compartment.owner),
            trace=trace,
            chain=[[str(link.place), link.state] for link in decision.chain],
            profile=scope and scope.profile.id,
            epoch=scope and scope.epoch,
            failure=failure,
            scheduled=scheduled or None,
        )

    def latest(
        self, channel: Place, *, user: UserId | None = None, trace: str | None = None
    ) -> Recorded | None:
        query = self._db.select(audit).where(
            audit.c.place == str(channel), audit.c.kind == AuditKind.ROUTING
        )
        if user:
            query = query.where(audit.c.actor == account(channel.space, user))
        if trace:
            query = query.where(audit.c.trace == trace)
        row = self._db.run(query.order_by(audit.c.id.desc()).limit(1)).first()
        if row is None:
            return None
        links = (Link(Place.parse(place), State(state)) for place, state in row.details["chain"])
        failure = row.details.get("failure")
        return Recorded(row.at, Reason(row.action), tuple(links), row.trace, failure)
