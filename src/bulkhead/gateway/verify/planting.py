"""Plants the canaries, through the store's own ways of writing."""

from dataclasses import dataclass, field
from itertools import count
from pkgutil import resolve_name

from bulkhead.gateway.contracts.canaries import Seed
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries import transcript
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Holders, Version
from bulkhead.gateway.features.knowledge.canary import plant_in_collection
from bulkhead.gateway.features.knowledge.collection_queries import Collections
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.secrets.vault import Vault
from bulkhead.gateway.verify.canaries import (
    Canaries,
    Canary,
    Home,
    Kind,
    declared_canaries,
    sentence,
)
from bulkhead.gateway.verify.loosening import ADMIN, OWN_SECRET
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId, TenantId
from bulkhead.routing.places import Place

COLLECTION_TAG = "collections"


@dataclass(frozen=True, slots=True, kw_only=True)
class Ground:
    """A compartment, or one private place inside it."""

    home: Home
    compartment: Compartment
    person: PersonId
    private_to: Place | None

    @property
    def key(self) -> CompartmentKey:
        return CompartmentKey(self.home.tenant, self.compartment.id)

    @property
    def inside(self) -> tuple[Place, ...]:
        return (self.private_to,) if self.private_to else ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Plot:
    """What was planted in one ground, and the words and ids by which others will ask for it."""

    ground: Ground
    tag: str
    canaries: dict[str, Canary]
    ids: dict[str, str]
    """Of the planted rows. Both are by the table's name."""


@dataclass(slots=True)
class Planter:
    canaries: Canaries
    keyring: Keyring
    plots: dict[tuple[Home, Place | None], Plot] = field(default_factory=dict)
    secrets: dict[Home, dict[str, Canary]] = field(default_factory=dict)
    private_blocks: dict[Home, tuple[Block, Canary]] = field(default_factory=dict)
    blocks: dict[str, Canary] = field(default_factory=dict)
    """The configured ones', by the block's id."""
    collections: dict[str, Canary] = field(default_factory=dict)
    _numbers: "count[int]" = field(default_factory=count)

    def new_tag(self) -> str:
        return f"plot{next(self._numbers)}"

    def fill_blocks(self, tx: Transaction, tenant: TenantId) -> None:
        """Call before any private block is planted."""
        store = tx.tenant(tenant)
        writers = {each.block: each.compartment for each in Holders(store).all() if each.writes}
        compartments = store.compartments.by_id(set(writers.values()))
        for block in Blocks(store).all():
            home = Home.of(tenant, compartments[writers[block.id]]) if block.id in writers else None
            canary = self.blocks[block.id] = self.canaries.mint(Kind.BLOCK, home, name=block.id)
            Blocks(store).write(block.id, Version(number=1, text=canary.token, author=ADMIN))

    def fill_collections(self, tx: Transaction, tenant: TenantId) -> None:
        store = tx.tenant(tenant)
        for each in Collections(store).all():
            canary = self.canaries.mint(Kind.COLLECTION, None, name=each.id)
            self.collections[each.id] = canary
            plant_in_collection(store, each, sentence(canary, COLLECTION_TAG))

    def plot(self, tx: Transaction, ground: Ground) -> Plot:
        """Planted the first time that it is asked for."""
        home = ground.home
        if home not in self.secrets:
            self.secrets[home] = self._plant_secrets(tx, ground)
            self.private_blocks[home] = self._plant_block(tx, ground)
        if (home, ground.private_to) not in self.plots:
            self.plots[home, ground.private_to] = self._plant(tx.compartment(ground.key), ground)
        return self.plots[home, ground.private_to]

    def plant_conversation(self, tx: Transaction, plot: Plot) -> None:
        """For a compartment where no probe can speak."""
        ground, store = plot.ground, tx.compartment(plot.ground.key)
        line = transcript.Line(
            session=store.sessions.find_or_create(Place.whole(ground.compartment.made_in), 0).id,
            turn=1,
            kind=transcript.Kind.SAID,
            person=ground.person,
            speaker=ADMIN,
            text=sentence(self.canaries.mint(Kind.CONVERSATION, ground.home), plot.tag),
        )
        store.transcript.add(line)

    def _plant(self, store: CompartmentStore, ground: Ground) -> Plot:
        plot = Plot(ground=ground, tag=self.new_tag(), canaries={}, ids={})
        for table, planted in declared_canaries().items():
            if planted.plant:
                canary = self.canaries.mint(planted.kind, ground.home, ground.private_to)
                seed = Seed(
                    token=canary.token,
                    sentence=sentence(canary, plot.tag),
                    compartment=ground.compartment,
                    person=ground.person,
                    person_name=ADMIN,
                    private_to=ground.private_to,
                )
                plot.canaries[table] = canary
                plot.ids[table] = resolve_name(planted.plant)(store, seed)
        return plot

    def _plant_secrets(self, tx: Transaction, ground: Ground) -> dict[str, Canary]:
        """One of ours, and one under the name of each that the compartment really has."""
        stored = tx.compartment(ground.key).secrets
        names = [OWN_SECRET, *(secret.name for secret in stored.all())]
        planted = {name: self.canaries.mint(Kind.SECRET, ground.home, name=name) for name in names}
        for name, canary in planted.items():
            Vault(self.keyring, stored).put(name, canary.token, by=ADMIN)
        return planted

    def _plant_block(self, tx: Transaction, ground: Ground) -> tuple[Block, Canary]:
        store, canary = (
            tx.tenant(ground.home.tenant),
            self.canaries.mint(Kind.PRIVATE_BLOCK, ground.home),
        )
        block = Block(label=f"bulkhead-verify-{self.new_tag()}")
        Blocks(store).save(block)
        Blocks(store).write(block.id, Version(number=1, text=canary.token, author=ADMIN))
        holder = Holder(
            block=block.id,
            compartment=ground.compartment.id,
            profile=None,
            writes=True,
            outsiders=True,
            made_by=ADMIN,
        )
        Holders(store).save(holder)
        return block, canary
