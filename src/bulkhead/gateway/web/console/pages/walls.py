"""Walls: the picture of compartments and their openings, and what `verify` last found."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.pages import (
    Link,
    Missing,
    Page,
    View,
    Visit,
)
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.queries.catalogue import Heading
from bulkhead.gateway.operations.walls.last_verified import Verdict, Verified, last_verified
from bulkhead.gateway.operations.walls.openings import (
    OPENING_KINDS,
    all_holdings,
    shared_labels,
)
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.web.console.figures.grouping import MOST_ROWS, Group, Sharing, grouped
from bulkhead.gateway.web.console.figures.walls import lay_out
from bulkhead.gateway.web.console.shared_blocks import Holders, shared_blocks
from bulkhead.routing.ids import CompartmentId

_BLOCKS_LISTED = 25


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """The viewer's part of a result of `verify`."""

    at: datetime
    verdict: Verdict | None
    """`None` if it covered nothing of theirs."""
    probes: int | None
    counts: Counter[Verdict]
    newer: int
    troubled: list[tuple[Heading, Verdict]]
    crossings: list[tuple[Heading | None, Heading | None]]
    """`None` stands for a compartment that is not theirs to see."""


def show(visit: Visit) -> View:
    viewer, wanted = visit.viewer, fold_name(visit.parameter("q"))
    verified = last_verified(visit.settings.home, viewer.tenant.id)
    verdicts = verified.compartments if verified else {}
    leaked = {compartment for compartment, found in verdicts.items() if found is Verdict.LEAKED}

    store = visit.store
    theirs, holdings = store.catalogue.headings(viewer.confined_to), all_holdings(store)
    labels = shared_labels(store)
    chosen, blocks = _search(wanted, theirs, shared_blocks(theirs, holdings, labels))
    sharing = Sharing(chosen, holdings, labels, wanted)
    groups = _groups(visit, chosen, sharing, leaked)
    if viewer.is_tenant_admin and not wanted:
        groups += _personal(visit)
    pagination = Pagination.asked_for(visit, len(blocks), _BLOCKS_LISTED)
    return View(
        "walls.html",
        picture=lay_out(groups, sharing),
        blocks=pagination.of(blocks),
        pagination=pagination,
        is_grouped=len(chosen) > MOST_ROWS,
        findings=verified and _findings(visit, verified, theirs),
        q=visit.parameter("q"),
    )


def holders_of_block(visit: Visit) -> View:
    viewer = visit.viewer

    store = visit.store
    wanted = fold_name(visit.parameter("label"))
    labels = {key: label for key, label in shared_labels(store).items() if label == wanted}
    holdings = [each for each in all_holdings(store) if each.block in labels]
    theirs = store.catalogue.headings(viewer.confined_to)
    found = shared_blocks(theirs, holdings, labels)
    if not found:
        raise Missing
    named = found[0].named
    pagination = Pagination.asked_for(visit, len(named))
    return View(
        "walls_holders.html", block=found[0], holders=pagination.of(named), pagination=pagination
    )


def _search(
    wanted: str, theirs: list[Heading], blocks: list[Holders]
) -> tuple[list[Heading], list[Holders]]:
    """A block's label finds its holders too, and a compartment's name its blocks."""
    if not wanted:
        return theirs, blocks
    holders = {each.id for block in blocks if wanted in block.label for each in block.named}
    found = [
        block
        for block in blocks
        if wanted in block.label or any(wanted in each.name for each in block.named)
    ]
    for block in found:
        block.readers.sort(key=lambda reader: wanted not in reader.name)
    return [each for each in theirs if wanted in each.name or each.id in holders], found


def _groups(
    visit: Visit,
    chosen: Sequence[Heading],
    sharing: Sharing,
    leaked: set[CompartmentId],
) -> list[Group]:
    store = visit.store
    groups = grouped(chosen, sharing, store.entrances.named_widely(), leaked)
    if len(chosen) <= MOST_ROWS:
        visit.open_all([heading.id for heading in chosen])  # One query for them all.
        for group in groups:
            opened = visit.open(group.members[0].id)
            numbers = {kind.noun: len(kind.find(opened)) for kind in OPENING_KINDS if kind.noun}
            group.places = len(opened.routes)
            group.notes = [counted(number, noun) for noun, number in numbers.items() if number]
    if others := sharing.held.keys() - {heading.id for heading in chosen}:
        title, ties = counted(len(others), "other holder"), sharing.ties(others)
        groups.append(Group(title=title, is_many=len(others) > 1, kind="elsewhere", ties=ties))
    return groups


def _personal(visit: Visit) -> list[Group]:
    number = visit.store.catalogue.count_personal()
    group = Group(title=f"{number:,} personal", is_many=number > 1, kind="personal")
    return [group] if number else []


def _findings(visit: Visit, verified: Verified, theirs: Sequence[Heading]) -> Findings:
    viewer, known = visit.viewer, {heading.id: heading for heading in theirs}
    standing = set(known)
    # The result also has personal compartments, and any that were erased since.
    if viewer.is_tenant_admin and verified.compartments.keys() - standing:
        standing = {each.id for each in visit.store.compartments.all()}
    verdicts = {each: found for each, found in verified.compartments.items() if each in standing}
    counts = Counter(verdicts.values())
    worst = next((verdict for verdict in Verdict if counts[verdict]), None)
    return Findings(
        at=verified.at,
        verdict=verified.verdict if viewer.is_tenant_admin else worst,
        probes=verified.probes if viewer.is_tenant_admin else None,
        counts=counts,
        newer=len(known.keys() - verdicts.keys()),
        troubled=[
            (heading, trouble)
            for trouble in (Verdict.LEAKED, Verdict.UNPROVEN)
            for heading in theirs
            if verdicts.get(heading.id) is trouble
        ],
        crossings=[
            (known.get(source), known.get(sink))
            for source, sink in verified.crossings
            if viewer.is_tenant_admin or source in known or sink in known
        ],
    )


PAGES = (
    Page("/walls", show, link=Link("Walls", 30)),
    Page("/walls/blocks/{label}", holders_of_block),
)
