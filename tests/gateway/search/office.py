"""Compartments to talk and search in, and an embedder that needs no model."""

import itertools
import struct
from dataclasses import replace

from bulkhead.gateway.db.handle import CompartmentKey, Handle
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.tables.search import compartment_index
from bulkhead.gateway.features.installed import SEARCH_SOURCES
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Memory, Origin, Subject
from bulkhead.gateway.services.search import Search
from bulkhead.routing.bindings import Admit, Profile
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.places import Place, Space
from bulkhead.routing.scope import Scope

SPACE = Space.parse("slack:T0001")
_numbers = itertools.count(1)


class Room:
    """One channel of one compartment."""

    def __init__(self, database, scope, embedder):
        self.database = database
        self.scope = scope
        self.key = CompartmentKey.of(scope)
        self.embedder = embedder
        self.search = Search(database, embedder, SEARCH_SOURCES)

    @classmethod
    def open(cls, database, name, embedder=None, tenant="northwind"):
        channel = Place.of_channel(SPACE, name)
        with database.transaction() as tx:
            owner = tx.tenants.named(tenant) or tx.tenants.create(tenant, SPACE)
            scope = Scope(
                tenant=owner.id,
                compartment=tx.tenant(owner.id).compartments.create(name, SPACE, Audience.MEMBERS),
                profile=Profile(id="p", name="support", version=1, persona=""),
                person=tx.tenant(owner.id).people.find_or_create(SPACE, "U0001"),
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
        return cls(database, scope, embedder)

    def private_channel(self, name):
        place = Place.of_channel(SPACE, name)
        scope = replace(self.scope, conversation=place, private_to=place, inside=(place,))
        return Room(self.database, scope, self.embedder)

    def using(self, embedder):
        return Room(self.database, self.scope, embedder)

    def change(self, work):
        with self.database.transaction() as tx:
            return work(tx.scoped(self.scope))

    def session(self):
        thread = Place.of_thread(SPACE, self.scope.conversation.channel, str(next(_numbers)))
        return self.change(lambda store: store.sessions.find_or_create(thread, 1).id)

    def say(self, text, session=None, **fields):
        """In a session of its own, unless one is given."""
        defaults = {
            "turn": next(_numbers),
            "kind": Kind.SAID,
            "speaker": "Ines",
            "source_key": f"key{next(_numbers)}",
            "private_to": self.scope.private_to,
        }
        session = session or self.session()
        line = Line(session=session, person=self.scope.person, text=text, **defaults | fields)
        return replace(line, id=self.change(lambda store: store.transcript.add(line)))

    def remember(self, text, **fields):
        memory = Memory(
            subject=Subject.TEAM,
            text=text,
            private_to=self.scope.private_to,
            confidence=Confidence.EXPLICIT,
            origin=Origin.USER,
            person_id=self.scope.person,
            approver_id=self.scope.person,
            approver="Ines",
            **fields,
        )
        self.change(lambda store: Memories(store).add(memory))
        return memory

    async def hits(self, query, **options):
        return await self.search.find(self.scope, query, **options)

    async def find(self, query, **options):
        return [hit.found.text for hit in await self.hits(query, **options)]

    async def catch_up(self):
        await self.search.catch_up(self.key)

    def sql(self, work):
        """Runs `work` with a raw handle, to see or damage what the index holds."""
        with self.database.backend.engine.begin() as connection:
            connection.info.clear()
            return work(Handle(connection, self.key.tenant, self.key.id))

    def terms(self):
        packed = b"".join(row.terms for row in self._index())
        return {code for (code,) in struct.iter_unpack("<I", packed)}

    def vectors(self):
        return [row.vector for row in self._index() if row.vector]

    def _index(self):
        return self.sql(lambda db: db.run(db.select(compartment_index)).all())


class ScriptedEmbedder:
    """A text's vector says which of a few topics it mentions."""

    TOPICS = (("car", "automobile"), ("salary", "wages"), ("dog", "puppy"))

    def __init__(self, model="scripted", baseline=0.0):
        self.model = model
        self.baseline = baseline
        self.seen = []
        self.before_answering = None

    async def embed(self, texts):
        self.seen += texts
        if self.before_answering:
            await self.before_answering(texts)
        return [self.vector(text) for text in texts]

    async def close(self):
        pass

    def vector(self, text):
        words = text.lower().replace("?", "").split()
        return [*(float(any(word in words for word in t)) for t in self.TOPICS), self.baseline]
