"""The record of routing decisions. It holds ids and no text."""

from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.store.handle import Topic, now
from bulkhead.gateway.store.tables.tenant import decisions
from bulkhead.routing.bindings import State
from bulkhead.routing.decisions import Chain, Link, Reason, Refused, Routed
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True)
class Recorded:
    made_at: datetime
    reason: Reason
    chain: Chain
    trace: str | None


class Decisions(Topic):
    def record(
        self, channel: Place, user: UserId, decision: Routed | Refused, trace: str | None
    ) -> None:
        scope = decision.scope if isinstance(decision, Routed) else None
        self._db.insert(
            decisions,
            made_at=now(),
            channel=str(channel),
            user_id=user,
            reason=decision.reason,
            chain=[[str(link.place), link.state] for link in decision.chain],
            trace=trace,
            compartment_id=scope and scope.compartment.id,
            profile_id=scope and scope.profile.id,
            epoch=scope and scope.epoch,
        )

    def latest(
        self, channel: Place, *, user: UserId | None = None, trace: str | None = None
    ) -> Recorded | None:
        query = self._db.select(decisions).where(decisions.c.channel == str(channel))
        if user:
            query = query.where(decisions.c.user_id == user)
        if trace:
            query = query.where(decisions.c.trace == trace)
        row = self._db.run(query.order_by(decisions.c.id.desc()).limit(1)).first()
        if row is None:
            return None
        chain = tuple(Link(Place.parse(place), State(state)) for place, state in row.chain)
        return Recorded(row.made_at, Reason(row.reason), chain, row.trace)
