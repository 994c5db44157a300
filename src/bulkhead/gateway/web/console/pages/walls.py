"""Walls: the picture of compartments and their openings, and what `verify` last found."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from aiohttp import web

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.pages import Missing, Page, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.contracts.viewer import Viewer
from bulkhead.gateway.db.queries.catalogue import Heading
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.queries import Blocks
from bulkhead.gateway.operations.walls.last_verified import Verdict, Verified, last_verified
from bulkhead.gateway.operations.walls.openings import openings_of
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.web.console.figures.grouping import MOST_ROWS, Group, Sharing, grouped
from bulkhead.gateway.web.console.figures.walls import lay_out
from bulkhead.gateway.web.console.shared_blocks import Holders, shared_blocks
from bulkhead.gateway.web.console.shared_paths import shared_paths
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


async def show(visit: Visit) -> web.Response:
    viewer, wanted = visit.viewer, fold_name(visit.parameter("q"))
    verified = await asyncio.to_thread(last_verified, visit.runtime.settings.home, viewer.tenant.id)
    verdicts = verified.compartments if verified else {}
    leaked = {compartment for compartment, found in verdicts.items() if found is Verdict.LEAKED}

    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(viewer.tenant.id)
        theirs, holdings = store.catalogue.headings(viewer.confined_to), store.catalogue.holdings()
        labels = {block.id: block.label for block in Blocks(store).all()}
        chosen, blocks = _search(wanted, theirs, shared_blocks(theirs, holdings, labels))
        sharing = Sharing(chosen, holdings, labels, wanted)
        groups = _groups(tx, viewer, chosen, sharing, leaked)
        if viewer.is_tenant_admin and not wanted:
            groups += _personal(tx, viewer)
        leaf = Pagination.asked_for(visit, len(blocks), _BLOCKS_LISTED)
        return visit.render(
            "walls.html",
            picture=lay_out(groups, sharing),
            paths=shared_paths(store, viewer.confined_to),
            blocks=leaf.of(blocks),
            leaf=leaf,
            is_grouped=len(chosen) > MOST_ROWS,
            findings=verified and _findings(tx, viewer, verified, theirs),
            q=visit.parameter("q"),
        )

    return await visit.db.read(read)


async def holders_of_block(visit: Visit) -> web.Response:
    viewer = visit.viewer

    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(viewer.tenant.id)
        block = Blocks(store).labelled(fold_name(visit.parameter("label")))
        if block is None:
            raise Missing
        holdings = [each for each in store.catalogue.holdings() if each.block == block.id]
        theirs = store.catalogue.headings(viewer.confined_to)
        found = shared_blocks(theirs, holdings, {block.id: block.label})
        if not found:
            raise Missing
        named = found[0].named
        leaf = Pagination.asked_for(visit, len(named))
        return visit.render("walls_holders.html", block=found[0], holders=leaf.of(named), leaf=leaf)

    return await visit.db.read(read)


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
    tx: Transaction,
    viewer: Viewer,
    chosen: Sequence[Heading],
    sharing: Sharing,
    leaked: set[CompartmentId],
) -> list[Group]:
    store = tx.tenant(viewer.tenant.id)
    groups = grouped(chosen, sharing, store.entrances.named_widely(), leaked)
    if len(chosen) <= MOST_ROWS:
        compartments = store.compartments.by_id([heading.id for heading in chosen])
        for group in groups:
            openings = openings_of(tx, viewer.tenant.id, compartments[group.members[0].id])
            numbers = {"secret": len(openings.grants), "consult": len(openings.consults)}
            numbers["path"] = len(openings.paths)
            group.places = len(openings.doors)
            group.notes = [counted(number, noun) for noun, number in numbers.items() if number]
    if others := sharing.held.keys() - {heading.id for heading in chosen}:
        title, ties = counted(len(others), "other holder"), sharing.ties(others)
        groups.append(Group(title=title, is_many=len(others) > 1, kind="elsewhere", ties=ties))
    return groups


def _personal(tx: Transaction, viewer: Viewer) -> list[Group]:
    number = tx.tenant(viewer.tenant.id).catalogue.count_personal()
    group = Group(title=f"{number:,} personal", is_many=number > 1, kind="personal")
    return [group] if number else []


def _findings(
    tx: Transaction, viewer: Viewer, verified: Verified, theirs: Sequence[Heading]
) -> Findings:
    known = {heading.id: heading for heading in theirs}
    standing = set(known)
    # The result also has personal compartments, and any that were erased since.
    if viewer.is_tenant_admin and verified.compartments.keys() - standing:
        standing = {each.id for each in tx.tenant(viewer.tenant.id).compartments.all()}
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


PAGES = (Page("/walls", show, label="Walls"), Page("/walls/blocks/{label}", holders_of_block))
