"""What memory does when a turn is answered: it offers suggestions, and plans a consolidation."""

from datetime import timedelta

from bulkhead.gateway.contracts.hooks import Answered, Offer, TurnHooks
from bulkhead.gateway.contracts.tools import Bound
from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.features.memory.consolidation_queries import Consolidations, DueConsolidation
from bulkhead.gateway.features.memory.suggesting import may_decide
from bulkhead.gateway.features.memory.suggestion_queries import Suggestions
from bulkhead.gateway.features.memory.words import offer

_OFFERS_IN_A_TURN = 3
"""Any more wait in `memory review`."""


def _offers(bound: Bound, trace: str) -> list[Offer]:
    scope, store, offers = bound.scope, bound.store, []
    for suggestion in Suggestions(store).of_run(scope.inside, trace)[:_OFFERS_IN_A_TURN]:
        text, buttons = offer(bound.tenant, store, scope, suggestion)
        offers.append(Offer(text=text, buttons=buttons, speaker_decides=may_decide(store, scope)))
    return offers


def _plan_consolidation(answered: Answered) -> None:
    if idle := answered.settings.consolidate_minutes:
        job = DueConsolidation(
            compartment=CompartmentKey.of(answered.scope),
            private_to=answered.private_to,
            epoch=answered.scope.epoch,
            address=answered.address,
            user=answered.user,
            due_at=now() + timedelta(minutes=idle),
        )
        Consolidations(answered.store).schedule(job)


HOOKS = TurnHooks(offers=_offers, on_answered=_plan_consolidation)
