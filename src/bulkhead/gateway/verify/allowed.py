"""The openings that `walls` lists for a compartment, in the form that the judge asks about."""

from collections import defaultdict
from dataclasses import dataclass

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.queries import Holder, Holders
from bulkhead.gateway.features.knowledge.collection_queries import Collections
from bulkhead.gateway.features.tools.openings import grants_of
from bulkhead.gateway.services.routes.inbound import (
    InboundRoute,
    assistants_at,
    inbound_routes_of_each,
)
from bulkhead.gateway.verify.canaries import Home
from bulkhead.gateway.verify.expecting import Served
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import ProfileId, TenantId
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True)
class Listed:
    places: frozenset[Place]
    grants: frozenset[tuple[str | None, str | None]]
    """Each a secret's name, and the tool server that it goes to."""


class Allowed:
    def __init__(self) -> None:
        self.listed: dict[Home, Listed] = {}
        self.profiles: dict[ProfileId, Profile] = {}
        self.holders: defaultdict[Home, list[Holder]] = defaultdict(list)
        self.collections: defaultdict[Home, set[str]] = defaultdict(set)

    def read(self, tx: Transaction, tenant: TenantId) -> None:
        store = tx.tenant(tenant)
        self.profiles |= {profile.id: profile for profile in store.profiles.all()}
        compartments = {each.id: each for each in store.compartments.all()}
        for holder in Holders(store).all():
            self.holders[Home.of(tenant, compartments[holder.compartment])].append(holder)
        for collection in Collections(store).all():
            for reader in Collections(store).readers(collection):
                self.collections[Home.of(tenant, compartments[reader.compartment])].add(
                    collection.id
                )
        teams = [each.id for each in compartments.values() if not each.owner]
        for team, doors in inbound_routes_of_each(store, teams).items():
            listed = _listed(tx, CompartmentKey(tenant, team), doors)
            self.listed[Home.of(tenant, compartments[team])] = listed

    def colleagues(self, profile: ProfileId) -> set[ProfileId]:
        """Itself, and all that it can bring in, directly or not."""
        found, waiting = {profile}, [profile]
        while waiting:
            each = self.profiles[waiting.pop()]
            new = set(each.team.members if each.team else each.consults) - found
            found |= new
            waiting += new
        return found

    def blocks(self, served: Served, running: ProfileId) -> set[str]:
        """The ids of the configured blocks that a profile reads when it runs in this place."""
        profiles = {None, running}
        team = self.profiles[served.profile].team
        if team and running in [stage.profile for stage in team.stages]:
            profiles |= {served.profile, *team.workers}
        return {
            holder.block
            for holder in self.holders.get(served.home, ())
            if holder.profile in profiles and (holder.outsiders or not served.outsiders_read)
        }


def _listed(tx: Transaction, key: CompartmentKey, doors: list[InboundRoute]) -> Listed:
    store, secrets = tx.tenant(key.tenant), tx.compartment(key).secrets.all()
    grants = list(grants_of(store, secrets, assistants_at(store, doors))) if secrets else []
    return Listed(
        frozenset(door.place for door in doors),
        frozenset((grant.secret, grant.server) for grant in grants),
    )
