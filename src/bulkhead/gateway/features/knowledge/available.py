"""What a turn must know of knowledge. It is one statement, since most compartments have none."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import bindparam, literal_column, union_all

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.privacy import asked_from, is_readable
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.knowledge.tables import (
    collection_readers,
    grounded_profiles,
    knowledge_documents,
)
from bulkhead.routing.ids import ProfileId
from bulkhead.routing.scope import Scope

_A_DOCUMENT = (
    walled.select(knowledge_documents, knowledge_documents.c.id)
    .where(is_readable(knowledge_documents.c.private_to))
    .limit(1)
    .subquery()
)
_HELD = union_all(
    _A_DOCUMENT.select().add_columns(literal_column("'document'").label("kind")),
    walled.select(
        collection_readers, collection_readers.c.collection_id, literal_column("'collection'")
    ).where(collection_readers.c.compartment_id == bindparam("compartment")),
    walled.select(
        grounded_profiles, grounded_profiles.c.profile_id, literal_column("'grounded'")
    ).where(grounded_profiles.c.profile_id.in_(walled.listed("profiles"))),
)


@dataclass(frozen=True, slots=True)
class Available:
    has_documents: bool
    collections: list[str]
    is_grounded: bool

    @property
    def has_knowledge(self) -> bool:
        return self.has_documents or bool(self.collections)


def available_to(
    store: CompartmentStore, scope: Scope, profiles: Collection[ProfileId] = ()
) -> Available:
    parameters = {"compartment": scope.compartment.id, "profiles": list(profiles)}
    rows = store.run(_HELD, parameters | asked_from(scope.inside)).all()
    kinds = {row.kind for row in rows}
    collections = [row.id for row in rows if row.kind == "collection"]
    return Available("document" in kinds, collections, "grounded" in kinds)
