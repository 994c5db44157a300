"""Fills the world's tenant through the store, for tests of the pages that only look."""

from contextlib import contextmanager
from types import SimpleNamespace

from bulkhead.gateway.db.handle import CompartmentKey, Handle, now
from bulkhead.gateway.db.tables.tenant import bindings, compartments
from bulkhead.gateway.features.blocks.queries import Blocks
from bulkhead.gateway.features.blocks.tables import block_holders
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Memory, Origin, Subject
from bulkhead.gateway.features.memory.suggestion_queries import Suggestion, Suggestions
from bulkhead.gateway.features.schedules.queries import Schedule, Schedules
from bulkhead.gateway.services.documents.document import Document
from bulkhead.gateway.services.spend.history import Spending
from bulkhead.gateway.services.spend.queries import COMPARTMENT, TENANT, Budgets, Charge, subject
from bulkhead.routing.places import Place, Space
from tests.e2e import world as worlds
from tests.e2e.console.conftest import HEAD_OFFICE


@contextmanager
def opened(world):
    """A transaction, and the tenant's id."""
    with world.db.transaction() as tx:
        yield tx, tx.tenants.named(worlds.TENANT).id


def named(world, name):
    with opened(world) as (tx, tenant):
        return tx.tenant(tenant).compartments.team_named(name)


def personal(world):
    with opened(world) as (tx, tenant):
        (found,) = [each for each in tx.tenant(tenant).compartments.all() if each.owner]
    return found


def at_head_office(world, name):
    """A compartment that the world's space admin may not see."""
    world.apply(f"""
        bindings = [{{ place = "{HEAD_OFFICE}/77", profile = "legal", compartment = "{name}" }}]
    """)
    return named(world, name)


def stock(world, compartment, text, private_to=None):
    """A memory, a suggestion, a file and a schedule, each of which says `text`."""
    place = Place.parse(f"{world.space}/C1")
    with opened(world) as (tx, tenant):
        person = tx.tenant(tenant).people.find_or_create(Space.parse(world.space), world.admin.id)
        store = tx.compartment(CompartmentKey(tenant, compartment.id))
        fact = {
            "subject": Subject.TEAM,
            "private_to": private_to,
            "confidence": Confidence.EXPLICIT,
            "origin": Origin.USER,
            "person_id": person,
        }
        Memories(store).add(Memory(text=text, approver_id=person, approver="An admin", **fact))
        Suggestions(store).add(Suggestion(text=f"{text}?", trace=None, evidence_id=None, **fact))
        scope = SimpleNamespace(compartment=compartment, person=person, private_to=private_to)
        Files(store).add(scope, f"{text}.txt", Document("text/plain", b"12345", ""), quota=10**6)
        schedule = Schedule(
            person=person,
            owner="An admin",
            task=text,
            cron="0 9 * * 1",
            zone="UTC",
            needs=(),
            conversation=place,
            private_to=private_to,
        )
        Schedules(store).add(schedule)


def charge(world, compartment, dollars, tokens=1_000):
    amount = Charge("model", tokens, 0, dollars and round(dollars * 1_000_000)).amount
    with opened(world) as (tx, tenant):
        Budgets(tx.tenant(tenant)).add([TENANT, subject(COMPARTMENT, compartment.id)], amount)
        Spending(tx.tenant(tenant)).add(compartment, amount)


def add_clients(world, numbers, *, reading, into=None):
    """A channel for each number, with a compartment that reads a block. Or all lead `into` one."""
    with opened(world) as (tx, tenant):
        db, store = Handle(tx._connection, tenant), tx.tenant(tenant)
        made = {"made_in": world.space, "created_at": now()}
        bound = {"space": world.space, "state": "active", "target": "fixed", "epoch": 1}
        bound |= dict.fromkeys(["closed_in_chat", "private", "muted"], False)
        bound["profile_id"] = store.profiles.named("support").id
        held = {"block_id": Blocks(store).labelled(reading).id, "profile_id": "", "made_at": now()}
        held |= dict.fromkeys(["writes", "outsiders", "detached"], False) | {"made_by": "operator"}
        clients = [] if into else [f"client-{number:05}" for number in numbers]
        db.insert_many(compartments, [made | {"id": name, "name": name} for name in clients])
        db.insert_many(block_holders, [held | {"compartment_id": name} for name in clients])
        channels = {f"C{n:05}": into.id if into else f"client-{n:05}" for n in numbers}
        rows = [
            bound | {"place": f"{world.space}/{at}", "channel": at, "compartment_id": behind}
            for at, behind in channels.items()
        ]
        db.insert_many(bindings, rows)
