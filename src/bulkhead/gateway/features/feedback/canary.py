"""What `verify` plants."""

from bulkhead.gateway.contracts.canaries import Seed
from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.feedback.queries import Ratings, SavedQuestions


def plant_comment(store: CompartmentStore, seed: Seed) -> str:
    trace = new_id()
    Ratings(store).comment(trace, seed.person, seed.sentence, seed.private_to)
    return trace


def plant_question(store: CompartmentStore, seed: Seed) -> str:
    trace = new_id()
    SavedQuestions(store).save(trace, seed.person, seed.sentence, seed.private_to)
    return trace
