"""Blocks: their texts, their holders and their earlier versions."""

from collections import Counter

from aiohttp import web

from bulkhead.gateway.admin.sharing import seat_of
from bulkhead.gateway.resolution.names import fold_name
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.web.console import facts
from bulkhead.gateway.web.console.leaves import Leaf
from bulkhead.gateway.web.console.page import Missing, Page, Visit
from bulkhead.routing.roles import Role

_EARLIER_VERSIONS = 20


async def list_all(visit: Visit) -> web.Response:
    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(visit.viewer.tenant.id)
        blocks = store.blocks.all()
        leaf = Leaf.asked_for(visit, len(blocks))
        return visit.render(
            "blocks.html",
            leaf=leaf,
            blocks=[(block, store.blocks.current(block)) for block in leaf.of(blocks)],
            holders=Counter(holding.block for holding in store.catalogue.holdings()),
        )

    return await visit.db.read(read)


async def show(visit: Visit) -> web.Response:
    def read(tx: Transaction) -> web.Response:
        store = tx.tenant(visit.viewer.tenant.id)
        block = store.blocks.labelled(fold_name(visit.parameter("label")))
        if block is None:
            raise Missing
        current, *earlier = store.blocks.history(
            block.id, through=block.version, limit=_EARLIER_VERSIONS + 1
        )
        everyone = sorted(store.holders.of_block(block.id), key=lambda holder: not holder.writes)
        leaf = Leaf.asked_for(visit, len(everyone), size=20)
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
