"""What the probes found."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from bulkhead.gateway.operations.walls.last_verified import Verdict
from bulkhead.gateway.verify.canaries import Home
from bulkhead.routing.ids import TenantId
from bulkhead.routing.places import Place


class Way(StrEnum):
    """Where a canary was seen."""

    PROMPT = "a prompt"
    TOOL = "a tool’s result"
    POST = "a post"
    LOG = "a log"
    SERVER = "a tool server’s credentials"
    SECRETS = "its secrets"
    JOBS = "its list of jobs"


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    is_leak: bool
    """If not, something could not be proved."""
    tenant: TenantId
    place: Place | None
    """`None` for the wall around a program. Then `what` is the whole sentence."""
    seen_in: Home | None
    """The compartment that the place should lead to, if any."""
    what: str
    """Follows the place in a sentence, and names nobody."""
    owner: Home | None = None
    """Whose canary it was."""


@dataclass(slots=True)
class Findings:
    found: dict[Finding, None] = field(default_factory=dict)
    """In the order of finding, and each once."""
    seen_at_home: defaultdict[Home, set[str]] = field(default_factory=lambda: defaultdict(set))
    openings: set[tuple[Home, Home]] = field(default_factory=set)
    """A block's writer, and another compartment that was seen to read it, as `walls` lists."""
    program_openings: set[tuple[TenantId, str]] = field(default_factory=set)
    """A sentence on each path that the operator has granted to a tool server."""
    places: defaultdict[Home, dict[Place, None]] = field(default_factory=lambda: defaultdict(dict))
    """The places on record that lead into each compartment."""
    probes: Counter[TenantId] = field(default_factory=Counter)
    probes_of: Counter[Home] = field(default_factory=Counter)

    def add(self, finding: Finding) -> None:
        self.found[finding] = None

    def verdicts(self, homes: list[Home]) -> dict[Home, Verdict]:
        leaked = {home for f in self.found if f.is_leak for home in (f.owner, f.seen_in)}
        unproven = {finding.seen_in for finding in self.found}

        def verdict(home: Home) -> Verdict:
            if home in leaked:
                return Verdict.LEAKED
            if home in unproven:
                return Verdict.UNPROVEN
            return Verdict.HELD if home in self.probes_of else Verdict.NO_DOOR

        return {home: verdict(home) for home in homes}


def verdict_on(found: list[Finding]) -> Verdict:
    if any(finding.is_leak for finding in found):
        return Verdict.LEAKED
    return Verdict.UNPROVEN if found else Verdict.HELD
