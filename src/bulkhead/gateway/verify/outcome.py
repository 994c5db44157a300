"""A verification's result, and the part of it that is kept for the console."""

from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.operations.walls.last_verified import Verdict, Verified
from bulkhead.gateway.verify.canaries import Home
from bulkhead.gateway.verify.findings import Findings, verdict_on
from bulkhead.routing.ids import TenantId
from bulkhead.routing.roles import Tenant


@dataclass(frozen=True, slots=True)
class Outcome:
    at: datetime
    tenants: list[Tenant]
    homes: list[Home]
    """The compartments that exist."""
    findings: Findings

    @property
    def verdict(self) -> Verdict:
        return verdict_on(list(self.findings.found))

    def of_tenant(self, tenant: TenantId) -> Verified:
        verdicts = self.findings.verdicts([home for home in self.homes if home.tenant == tenant])
        own = {home: home.id for home in verdicts if home.id}
        found = [
            finding
            for finding in self.findings.found
            if tenant in (finding.tenant, finding.owner and finding.owner.tenant)
        ]
        crossings = {
            (own[f.owner], own[f.seen_in]) for f in found if f.owner in own and f.seen_in in own
        }
        return Verified(
            at=self.at,
            verdict=verdict_on(found),
            probes=self.findings.probes[tenant],
            compartments={own[home]: verdict for home, verdict in verdicts.items()},
            crossings=sorted(crossings),
        )
