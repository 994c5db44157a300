"""Blocks: their texts, their holders and their earlier versions."""

from collections import Counter

from aiohttp import web

from bulkhead.gateway.contracts.pages import Missing, Page, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.queries import Blocks, Holders
from bulkhead.gateway.features.blocks.sharing import seat_of
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.web.console import facts
from bulkhead.routing.roles import Role

_EARLIER_VERSIONS = 20


async def list_all(visit: Visit) -> web.Response:
    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(visit.viewer.tenant.id)
        blocks = Blocks(store).all()
        leaf = Pagination.asked_for(visit, len(blocks))
        return visit.render(
            "blocks.html",
            leaf=leaf,
            blocks=[(block, Blocks(store).current(block)) for block in leaf.of(blocks)],
            holders=Counter(holding.block for holding in store.catalogue.holdings()),
        )

    return await visit.db.read(read)


async def show(visit: Visit) -> web.Response:
    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(visit.viewer.tenant.id)
        block = Blocks(store).labelled(fold_name(visit.parameter("label")))
        if block is None:
            raise Missing
        current, *earlier = Blocks(store).history(
            block.id, through=block.version, limit=_EARLIER_VERSIONS + 1
        )
        everyone = sorted(Holders(store).of_block(block.id), key=lambda holder: not holder.writes)
        leaf = Pagination.asked_for(visit, len(everyone), size=20)
        holders = leaf.of(everyone)
        return visit.render(
            "block.html",
            block=block,
            current=current,
            earlier=earlier,
            seen=facts.of_block(block, current.text),
            seen_holders=facts.of_holders(store, everyone),
            leaf=leaf,
            holders=[(holder, seat_of(store, holder)) for holder in holders],
        )

    return await visit.db.read(read)


PAGES = (
    Page("/blocks", list_all, Role.TENANT_ADMIN, "Blocks"),
    Page("/blocks/{label}", show, Role.TENANT_ADMIN),
)
