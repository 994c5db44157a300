"""What a compartment holds. What came from a private channel or thread is only counted."""

from collections.abc import Callable
from itertools import pairwise

from aiohttp import web
from rich.filesize import decimal

from bulkhead.gateway.base.timetable import in_words, local_time
from bulkhead.gateway.contracts.pages import Missing, Page, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.differences import differences
from bulkhead.gateway.features.blocks.queries import Blocks, Holders
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.features.memory.suggestion_queries import Suggestions
from bulkhead.gateway.features.schedules.queries import Schedules
from bulkhead.gateway.web.console.names import Names, names_for
from bulkhead.gateway.web.console.pages.compartments import Opened, open_compartment
from bulkhead.routing.roles import Role

_SUGGESTIONS = 5
_LONG_TEXTS = 10
"""How many go on a leaf."""


def memories(opened: Opened) -> web.Response:
    contents = opened.store.contents
    leaf = Pagination.asked_for(opened.visit, contents.tallies().memories.shown)
    listed = contents.memories(offset=leaf.offset, limit=leaf.size)
    waiting = Suggestions(opened.store).waiting(())[:_SUGGESTIONS]
    return opened.render("memories", leaf=leaf, memories=listed, suggestions=waiting)


def blocks(opened: Opened) -> web.Response:
    tenant = opened.tenant
    holders = Holders(tenant).in_compartment(opened.compartment.id)
    held = Blocks(tenant).by_id({holder.block for holder in holders})
    leaf = Pagination.asked_for(opened.visit, len(held), size=_LONG_TEXTS)
    return opened.render(
        "blocks",
        leaf=leaf,
        blocks=[(block, Blocks(tenant).current(block)) for block in leaf.of(held)],
        written={holder.block for holder in holders if holder.writes},
    )


def history(opened: Opened) -> web.Response:
    tenant = opened.tenant
    block = Blocks(tenant).labelled(opened.visit.parameter("label"))
    held = {holder.block for holder in Holders(tenant).in_compartment(opened.compartment.id)}
    if block is None or block.id not in held:
        raise Missing
    leaf = Pagination.asked_for(opened.visit, block.version, size=_LONG_TEXTS)
    through = block.version - leaf.offset
    versions = Blocks(tenant).history(block.id, through=through, limit=leaf.size + 1)
    texts = [version.text for version in versions] + [""]
    changes = [differences(old, new) for new, old in pairwise(texts[: leaf.size + 1])]
    return opened.render(
        "history",
        leaf=leaf,
        block=block,
        changes=list(zip(versions, changes, strict=False)),
    )


def files(opened: Opened) -> web.Response:
    contents = opened.store.contents
    leaf = Pagination.asked_for(opened.visit, contents.tallies().files.shown)
    return opened.render(
        "files",
        leaf=leaf,
        files=contents.files(offset=leaf.offset, limit=leaf.size),
        used=Files(opened.store).bytes_used(),
        quota=opened.visit.runtime.settings.file_quota,
        size=decimal,
    )


def _schedules(opened: Opened, names: Names) -> web.Response:
    readable = Schedules(opened.store).readable(())
    leaf = Pagination.asked_for(opened.visit, len(readable))
    listed = leaf.of(readable)
    return opened.render(
        "schedules",
        leaf=leaf,
        schedules=listed,
        due=opened.store.contents.next_due([schedule.id for schedule in listed]),
        names=names,
        in_words=in_words,
        local_time=local_time,
    )


async def schedules(visit: Visit) -> web.Response:
    names = await names_for(visit)
    return await _inside(visit, lambda opened: _schedules(opened, names))


async def _inside(visit: Visit, work: Callable[[Opened], web.Response]) -> web.Response:
    def read(tx: Transaction) -> web.Response:
        return work(open_compartment(tx, visit, visit.parameter("compartment")))

    return await visit.db.read(read)


def _tab(path: str, work: Callable[[Opened], web.Response], role: Role = Role.SPACE_ADMIN) -> Page:
    return Page(f"/compartments/{{compartment}}/{path}", lambda visit: _inside(visit, work), role)


PAGES = (
    _tab("memories", memories),
    # As in chat, a space admin learns which blocks are held, and not what they say.
    _tab("blocks", blocks, Role.TENANT_ADMIN),
    _tab("blocks/{label}", history, Role.TENANT_ADMIN),
    _tab("files", files),
    Page("/compartments/{compartment}/schedules", schedules),
)
