"""Makes rows follow a channel whose id has changed, by the places that their tables declare."""

from sqlalchemy import func, literal

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables import Wall, metadata
from bulkhead.gateway.db.tables.handling import AS_PLACE, handling
from bulkhead.gateway.db.tables.search import compartment_index
from bulkhead.routing.envelopes import key_prefix
from bulkhead.routing.places import Place


def renumber(db: Handle, wall: Wall, old: Place, new: Place) -> None:
    """In each table behind this wall. What is under the channel follows too."""
    for table in metadata.tables.values():
        if table.info["wall"] is not wall:
            continue
        for name, written in handling(table).places.items():
            spell = str if written is AS_PLACE else key_prefix
            column, before, after = table.c[name], spell(old), spell(new)
            under = (column == before) | column.startswith(f"{before}/", autoescape=True)
            renamed = literal(after) + func.substr(column, len(before) + 1)
            # Search learns of a change to its index by the stamp.
            stamp = {table.c.stamp: table.c.stamp + 1} if table is compartment_index else {}
            db.run(db.update(table).where(under).values({column: renamed, **stamp}))
