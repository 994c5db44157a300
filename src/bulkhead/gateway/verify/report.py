"""An outcome in words and rows, for the terminal and the page alike. All naming happens here."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from bulkhead.adapters.wording import counted
from bulkhead.gateway.operations.walls.last_verified import Verdict
from bulkhead.gateway.verify.canaries import Home, in_every_compartment
from bulkhead.gateway.verify.findings import Finding, verdict_on
from bulkhead.gateway.verify.outcome import Outcome

MOST_IN_A_MATRIX = 50

NOT_COVERED = (
    "The platforms. Who can read a place is taken from the records, and a Discord DM is told "
    "its server.",
    "Models, tool servers and a custom agent core: what they keep, and what one credential can "
    "reach there. Also sign-ins, and the pools of connections to them.",
    "Live content. What people have copied from one compartment to another is not looked for.",
    "Search by meaning, memory consolidation, attachments, approvals, long tool results and "
    "turns that run at the same time.",
    "Posts and running jobs, past the first twenty places. Those are then tried in one place of "
    "each kind, and in all those of a compartment that has a report of its own.",
    "PostgreSQL’s row-level security. The copy is on SQLite, so the queries hold without it.",
    "The console, exports and backups, and whoever can read the database itself.",
)
VERDICTS = {
    Verdict.LEAKED: "leaked",
    Verdict.UNPROVEN: "not proved",
    Verdict.HELD: "held",
    Verdict.NO_DOOR: "no open place",
}


class Cell(StrEnum):
    HOME = "home"
    OPENING = "opening"
    NOTHING = "nothing"
    LEAK = "leak"


CELLS = {
    Cell.HOME: "seen at home",
    Cell.OPENING: "seen through a shared block",
    Cell.NOTHING: "not seen",
    Cell.LEAK: "leak",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    name: str
    verdict: Verdict
    places: list[str]
    at_home: dict[str, bool]
    cells: list[Cell]
    """Where its canaries were seen, in the order of the rows. Empty if there is no matrix."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    subject: str
    at: datetime
    verdict: Verdict
    headline: str
    probes: int
    rows: list[Row]
    leaks: list[str]
    gaps: list[str]
    """What could not be proved."""
    openings: list[str]
    is_for_one: bool

    @property
    def has_matrix(self) -> bool:
        return any(row.cells for row in self.rows)

    @property
    def tally(self) -> dict[Verdict, int]:
        counts = Counter(row.verdict for row in self.rows)
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}


def report_on(outcome: Outcome, only: Home | None = None) -> Report:
    """With `only`, it says nothing of the others: not their names, their places or their number."""
    findings, names = outcome.findings, _Names(outcome, only)
    homes = [only] if only else sorted(outcome.homes, key=lambda h: (h.is_personal, names.of(h)))
    found = [f for f in findings.found if only is None or only in (f.owner, f.seen_in)]
    verdicts, cells = findings.verdicts(homes), _cells(outcome)
    columns = homes if only is None and len(homes) <= MOST_IN_A_MATRIX else []
    rows = [
        Row(
            name=names.of(home),
            verdict=verdicts[home],
            places=[str(place) for place in findings.places.get(home, ())],
            at_home={k: k in findings.seen_at_home.get(home, ()) for k in in_every_compartment()},
            cells=[cells.get((home, column), Cell.NOTHING) for column in columns],
        )
        for home in homes
    ]
    verdict = verdicts[only] if only else verdict_on(found)
    return Report(
        subject=names.of(only) if only else ", ".join(tenant.name for tenant in outcome.tenants),
        at=outcome.at,
        verdict=verdict,
        headline=_headline(verdict, rows),
        probes=findings.probes_of[only] if only else findings.probes.total(),
        rows=rows,
        leaks=list(dict.fromkeys(names.sentence(f) for f in found if f.is_leak)),
        gaps=list(dict.fromkeys(names.sentence(f) for f in found if not f.is_leak)),
        openings=_openings(outcome, names, only),
        is_for_one=only is not None,
    )


class _Names:
    def __init__(self, outcome: Outcome, only: Home | None) -> None:
        self._only = only
        self._tenants = {tenant.id: tenant.name for tenant in outcome.tenants}

    def of(self, home: Home) -> str:
        if self._only:
            return home.name if home == self._only else "another compartment"
        kind = "personal " if home.is_personal else ""
        if home.id is None:
            return f"a new {kind}compartment"
        name = f"{kind}{home.id[:8]}" if home.is_personal else home.name
        return f"{self._tenants[home.tenant]}/{name}" if len(self._tenants) > 1 else name

    def sentence(self, finding: Finding) -> str:
        if finding.place is None:
            return f"{finding.what}."
        where = str(finding.place)
        if self._only and finding.seen_in != self._only:
            where = "Another place"
        elif finding.seen_in:
            where += f" ({self.of(finding.seen_in)})"
        source = f", from {self.of(finding.owner)}" if finding.owner else ""
        return f"{where} {finding.what}{source}."


def _cells(outcome: Outcome) -> dict[tuple[Home | None, Home | None], Cell]:
    findings = outcome.findings
    cells: dict[tuple[Home | None, Home | None], Cell] = {}
    cells |= {(home, home): Cell.HOME for home in findings.seen_at_home}
    cells |= dict.fromkeys(findings.openings, Cell.OPENING)
    return cells | {(f.owner, f.seen_in): Cell.LEAK for f in findings.found if f.is_leak}


def _openings(outcome: Outcome, names: _Names, only: Home | None) -> list[str]:
    readers: dict[Home, list[str]] = {}
    for writer, reader in outcome.findings.openings:
        if only in (None, writer, reader):
            readers.setdefault(writer, []).append(names.of(reader))
    granted = outcome.findings.program_openings
    lines = [line for tenant, line in granted if only is None or only.tenant == tenant]
    for writer, all_names in readers.items():
        named = sorted(set(all_names))
        read_by = ", ".join(named)
        if len(named) > MOST_IN_A_MATRIX:
            read_by = counted(len(named), "compartment")
        lines.append(f"A block that {names.of(writer)} writes is read by {read_by}.")
    return sorted(set(lines))


def _headline(verdict: Verdict, rows: list[Row]) -> str:
    match verdict:
        case Verdict.LEAKED:
            return "A wall is down."
        case Verdict.UNPROVEN:
            return "No leak was found, but not every wall could be proved."
        case Verdict.NO_DOOR:
            return "No open place leads in, and nothing was seen from any other."
        case Verdict.HELD:
            return "Every wall held." if rows else "There is no compartment yet. Nothing leaked."
