"""Blocks: their texts, their holders and their earlier versions."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from bulkhead.gateway.base.differences import differences
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.options import NONE
from bulkhead.gateway.contracts.pages import (
    Facts,
    Form,
    Link,
    Missing,
    OpenCompartment,
    Page,
    Tab,
    View,
    Visit,
)
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.openings import holdings
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Holders
from bulkhead.gateway.features.blocks.sharing import find_block, named_holder
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.roles import Role

_EARLIER_VERSIONS = 20
_LONG_TEXTS = 10
"""How many go on a page."""


def list_all(visit: Visit) -> View:
    store = visit.store
    blocks = Blocks(store).all()
    pagination = Pagination.asked_for(visit, len(blocks))
    return View(
        "blocks/blocks.html",
        pagination=pagination,
        blocks=[(block, Blocks(store).current(block)) for block in pagination.of(blocks)],
        holders=Counter(holding.block for holding in holdings(store, None)),
    )


def show(visit: Visit) -> View:
    store = visit.store
    block = Blocks(store).labelled(fold_name(visit.parameter("label")))
    if block is None:
        raise Missing
    current, *earlier = Blocks(store).history(
        block.id, through=block.version, limit=_EARLIER_VERSIONS + 1
    )
    everyone = sorted(Holders(store).of_block(block.id), key=lambda holder: not holder.writes)
    pagination = Pagination.asked_for(visit, len(everyone), size=20)
    holders = pagination.of(everyone)
    return View(
        "blocks/block.html",
        block=block,
        current=current,
        earlier=earlier,
        seen=of_block(block, current.text),
        seen_holders=of_holders(store, everyone),
        pagination=pagination,
        holders=[(holder, named_holder(store, holder)) for holder in holders],
    )


def tab(visit: Visit, opened: OpenCompartment) -> View:
    tenant = opened.tenant
    holders = Holders(tenant).in_compartment(opened.compartment.id)
    held = Blocks(tenant).by_id({holder.block for holder in holders})
    pagination = Pagination.asked_for(visit, len(held), size=_LONG_TEXTS)
    return View(
        "blocks/tab.html",
        pagination=pagination,
        blocks=[(block, Blocks(tenant).current(block)) for block in pagination.of(held)],
        written={holder.block for holder in holders if holder.writes},
    )


def history(visit: Visit, opened: OpenCompartment) -> View:
    tenant = opened.tenant
    block = Blocks(tenant).labelled(visit.parameter("label"))
    held = {holder.block for holder in Holders(tenant).in_compartment(opened.compartment.id)}
    if block is None or block.id not in held:
        raise Missing
    pagination = Pagination.asked_for(visit, block.version, size=_LONG_TEXTS)
    through = block.version - pagination.offset
    versions = Blocks(tenant).history(block.id, through=through, limit=pagination.size + 1)
    texts = [version.text for version in versions] + [""]
    changes = [differences(old, new) for new, old in pairwise(texts[: pagination.size + 1])]
    return View(
        "blocks/history.html",
        pagination=pagination,
        block=block,
        changes=list(zip(versions, changes, strict=False)),
    )


def of_block(block: Block, text: str) -> Facts:
    return {
        "text": text,
        "description": block.description or NONE,
        "limit": str(block.limit),
        "review": "on" if block.review else "off",
    }


def of_holders(store: TenantStore, holders: Iterable[Holder]) -> Facts:
    writers = [str(named_holder(store, holder)) for holder in holders if holder.writes]
    return {"writer": ", ".join(writers) or "nobody"}


def _block_now(store: TenantStore, call: Call) -> Facts:
    block = find_block(store, call.values["label"])
    return of_block(block, Blocks(store).current(block).text)


def _holders_now(store: TenantStore, call: Call) -> Facts:
    return of_holders(store, Holders(store).of_block(find_block(store, call.values["label"]).id))


def _shared_block_now(store: TenantStore, call: Call) -> Facts:
    return _block_now(store, call) | _holders_now(store, call)


PAGES = (
    Page("/blocks", list_all, Role.TENANT_ADMIN, Link("Blocks", 70)),
    Page("/blocks/{label}", show, Role.TENANT_ADMIN),
)
# As in chat, a space admin learns which blocks are held, and not what they say.
TABS = (
    Tab("/blocks", tab, Role.TENANT_ADMIN, Link("Blocks", 20)),
    Tab("/blocks/{label}", history, Role.TENANT_ADMIN),
)
_LABELS = {
    "description": "What it is for",
    "holders": "Compartments",
    "limit": "Most characters",
    "review": "Review of writes",
}
FORMS = (
    Form("block create", None, labels=_LABELS),
    *(
        Form(
            verb,
            facts,
            about=["label"],
            prose=["text", "description"],
            labels=_LABELS,
            cleared_by_none=["description"],
        )
        for verb, facts in [
            ("block edit", _block_now),
            ("block revert", _block_now),
            ("block delete", _block_now),
            ("block attach", _shared_block_now),
            ("block detach", _holders_now),
        ]
    ),
)
