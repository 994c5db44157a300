"""How a line that a prompt drew on is shown to a person."""

from collections.abc import Collection

from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.routing.places import Place

QUOTED_CHARACTERS = 240


def quotation(line: Line) -> str:
    said = escape(clip(line.text, QUOTED_CHARACTERS))
    source = "File " if line.kind is Kind.FILE else ""
    return f"{source}{escape(line.speaker)} on {line.said_at:%Y-%m-%d}: “{said}”"


def readable_lines(
    store: CompartmentStore, inside: Collection[Place], ids: Collection[int]
) -> list[Line]:
    lines = store.transcript.by_id(ids)
    lines = store.search.files.by_id(set(ids) - {line.id for line in lines}, inside) + lines
    return [line for line in lines if line.private_to in (None, *inside)]
