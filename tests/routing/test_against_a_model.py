"""Random edits go to the real binder, store and resolver, and to the model. They must agree."""

import random
from dataclasses import replace

import pytest

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.bindings.binder import Binder, BindRequest
from bulkhead.gateway.services.resolution.decide import decide, recheck
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing import edits
from bulkhead.routing.bindings import Hold
from bulkhead.routing.decisions import Refused
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Place, Space
from tests.routing.model import THREAD, Model
from tests.routing.support import IN_CHANNEL, MEMBER, PUBLIC

SEEDS, STEPS = 16, 40
CHANNELS = [("a", "1"), ("a", "2"), ("-", "3")]
CONVERSATIONS = [*CHANNELS, ("a", "1", "x"), ("a", "1", "y"), ("-", "3", "z")]
PLACES = [(), ("a",), *CONVERSATIONS]
PROFILES, NAMES = ["support", "legal"], ["acme", "globex"]
VERBS = ["bind"] * 4 + ["inherit"] * 3 + ["resume"] * 2 + ["unbind", "pause"]


class Gateway:
    """A tenant of its own, in the real store."""

    def __init__(self, tx, name):
        self.tx, self.space = tx, Space(Platform.DISCORD, name)
        self.tenant = tx.tenants.create(name, self.space).id
        tx.tenants.enrol(self.tenant, self.space)
        self.store = tx.tenant(self.tenant)
        for profile in PROFILES:
            self.store.profiles.save(self.store.profiles.draft(profile), by="operator")

    def edit(self, verb, path, profile=None, home=None):
        build = [Place.whole, Place.of_category, Place.of_channel, Place.of_thread][len(path)]
        place = build(self.space, *(path[1:] or path))
        moment, old = self.tx.tenants.begin_edit(self.tenant), self.store.bindings.at(place)
        where = {"per": "thread"} if home == "per thread" else {"compartment": home}
        wish = BindRequest(place=place, profile=profile, readers=PUBLIC, **where)
        new = {
            "bind": lambda: Binder(self.store, moment).bind(old, wish),
            "unbind": lambda: edits.close(old, moment, in_chat=True),
            "inherit": lambda: edits.inherit(old, moment),
            "pause": lambda: edits.pause(old, moment.now, Hold.ADMIN),
            "resume": lambda: edits.resume(old, moment.now),
        }[verb]()
        self.store.bindings.save(new)

    def presence(self, path):
        category, channel, thread = (*path, None)[:3]
        category = None if category == "-" else category
        here = replace(
            IN_CHANNEL, space=self.space, category=category, channel=channel, thread=thread
        )
        return Presence(here, MEMBER)


def any_edit(chance):
    verb, place = chance.choice(VERBS), chance.choice(PLACES)
    if verb != "bind":
        return verb, place
    homes = [None, None, *NAMES, *["per thread"] * (len(place) < THREAD)]
    return verb, place, chance.choice(PROFILES), chance.choice(homes)


@pytest.fixture(scope="module")
def db(tmp_path_factory, module_database_url):
    opened = Database.open(tmp_path_factory.mktemp("home"), module_database_url)
    yield opened
    opened.close()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_edits_route_a_message_to_a_compartment_that_its_chain_does_not_name(db, seed):
    chance, model, story = random.Random(seed), Model(), []
    ids, homes, earlier = {}, {}, {}
    with db.transaction() as tx:
        gateway = Gateway(tx, f"tenant{seed}")
        for _ in range(STEPS):
            story.append(edit := any_edit(chance))
            gateway.edit(*edit)
            getattr(model, edit[0])(*edit[1:])

            # Some go unasked, so that compartments are not always made at the first chance.
            for path in chance.sample(CONVERSATIONS, 4):
                presence, expected, told = gateway.presence(path), model.serves(path), (path, story)
                decision = decide(tx, presence)
                if expected is None:
                    assert isinstance(decision, Refused), told
                    continue
                scope, (profile, home, era) = decision.scope, expected
                assert scope.profile.name == profile, told
                assert home not in NAMES or scope.compartment.name == home, told
                assert ids.setdefault(home, scope.compartment.id) == scope.compartment.id, told
                assert homes.setdefault(scope.compartment.id, home) == home, told

                # A turn that began at the last message goes on only within one era.
                old, old_era = earlier.get(path, (scope, era))
                goes_on = recheck(tx, presence, CompartmentKey.of(old), old.epoch) is not None
                assert goes_on == (era == old_era) and scope.epoch >= old.epoch, told
                earlier[path] = scope, era

    assert len(ids) > 2
