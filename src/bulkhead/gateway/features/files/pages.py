"""A compartment's files, by name. Those from a private channel or thread are only counted."""

from rich.filesize import decimal

from bulkhead.gateway.contracts.pages import Link, OpenCompartment, Tab, View, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.queries.contents import newest_shown, tally
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.features.files.tables import files


def show(visit: Visit, opened: OpenCompartment) -> View:
    store, c = opened.store, files.c
    counted = tally(store, files)
    pagination = Pagination.asked_for(visit, counted.shown)
    columns = (
        c.name,
        c.media_type,
        c.size,
        c.made_at,
        c.source_key.is_not(None).label("was_attached"),
    )
    return View(
        "files/files.html",
        tally=counted,
        pagination=pagination,
        files=store.run(newest_shown(store, files, pagination.rows, *columns)).all(),
        used=Files(store).bytes_used(),
        quota=visit.settings.file_quota,
        size=decimal,
    )


TABS = (Tab("/files", show, link=Link("Files", 30), count=lambda store: tally(store, files).total),)
