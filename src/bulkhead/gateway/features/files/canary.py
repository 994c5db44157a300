"""The file that `verify` plants."""

from bulkhead.gateway.contracts.canaries import Seed
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.services.documents.document import Document

_ANY_QUOTA = 2**62


def plant(store: CompartmentStore, seed: Seed) -> str:
    document = Document("text/plain", seed.sentence.encode(), seed.sentence)
    return Files(store).add(seed, f"{seed.token}.txt", document, _ANY_QUOTA).id
