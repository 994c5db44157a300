"""The documents that `verify` plants."""

from bulkhead.gateway.contracts.canaries import Seed
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.features.knowledge.collection_queries import Collection, Copies, Copy
from bulkhead.gateway.features.knowledge.document_queries import Documents
from bulkhead.gateway.features.knowledge.indexing import passages_of
from bulkhead.gateway.services.documents.document import PLAIN, Document


def plant(store: CompartmentStore, seed: Seed) -> str:
    return Documents(store).put_whole(f"{seed.token}.txt", _saying(seed.sentence), seed.private_to)


def plant_in_collection(store: TenantStore, collection: Collection, sentence: str) -> None:
    copies, copy = Copies(store, collection.id), Copy(name="planted.txt", title="planted.txt")
    copies.save(copy)
    copies.index_more(copy, passages_of(_saying(sentence)))


def _saying(sentence: str) -> Document:
    return Document(PLAIN, sentence.encode(), sentence)
