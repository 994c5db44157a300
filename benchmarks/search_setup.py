"""Compartments and sessions for the search benchmarks."""

from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.routing.bindings import Admit, Profile
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.places import Place, Space
from bulkhead.routing.scope import Scope

SPACE = Space.parse("slack:T0001")


def new_scope(tx: Transaction, name: str) -> Scope:
    """The scope of a public channel with a new compartment, as the resolver would make it."""
    tenant = tx.tenants.named("benchmark") or tx.tenants.create("benchmark", SPACE)
    store = tx.tenant(tenant.id)
    channel = Place.of_channel(SPACE, name)
    return Scope(
        tenant=tenant.id,
        compartment=store.compartments.create(name, SPACE, Audience.MEMBERS),
        profile=Profile(id="benchmark", name="benchmark", version=1, persona=""),
        person=store.people.find_or_create(SPACE, "U0001"),
        conversation=channel,
        binding=channel,
        epoch=1,
        history_from=None,
        admit=Admit(),
        speaker_is_staff=True,
        outsiders_read=False,
        private_to=None,
        inside=(channel,),
    )


def new_session(tx: Transaction, scope: Scope, thread: str) -> str:
    place = Place.of_thread(SPACE, scope.conversation.channel, thread)
    return tx.scoped(scope).sessions.find_or_create(place, scope.epoch).id
