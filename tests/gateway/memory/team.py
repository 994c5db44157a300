"""A compartment to fill with conversations and memories, and what is read back from it."""

import itertools
from dataclasses import dataclass, replace

from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.engine.prompt.loading import PromptRequest, load_prompt
from bulkhead.gateway.engine.turns.acting_profile import ActingProfile
from bulkhead.gateway.features.installed import CONTEXT_SOURCES
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Memory, Origin, Subject
from bulkhead.routing.bindings import Admit, Profile
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.places import Place, Space
from bulkhead.routing.scope import Scope

SPACE = Space.parse("slack:T0001")
_numbers = itertools.count(1)


def memory(text, person="someone", **fields):
    usual = {"private_to": None, "confidence": Confidence.EXPLICIT, "origin": Origin.USER}
    return Memory(
        subject=Subject.TEAM,
        text=text,
        person_id=person,
        approver_id=person,
        approver="member",
        **usual | fields,
    )


def line(kind, text, turn, person="someone", session="session", **fields):
    details = {"arguments": {"query": "q"}} if kind is Kind.TOOL else {}
    speaker = "lookup" if kind is Kind.TOOL else "member"
    known = {"session": session, "turn": turn, "person": person, "details": details}
    return Line(kind=kind, text=text, speaker=speaker, **known | fields)


def scope_of(tenant=None, compartment=None, person=None):
    channel = Place.of_channel(SPACE, "C0001")
    return Scope(
        tenant=tenant,
        compartment=compartment,
        profile=Profile(id="p", name="support", version=1, persona="You answer questions."),
        person=person,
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


@dataclass
class Team:
    db: Database
    scope: Scope

    @classmethod
    def open(cls, db, name):
        with db.transaction() as tx:
            tenant = tx.tenants.named("example") or tx.tenants.create("example", SPACE)
            compartment = tx.tenant(tenant.id).compartments.create(name, SPACE, Audience.MEMBERS)
            person = tx.tenant(tenant.id).people.find_or_create(SPACE, "U0001")
        return cls(db, scope_of(tenant.id, compartment, person))

    def in_private(self):
        place = Place.of_channel(SPACE, "C0002")
        scope = replace(self.scope, conversation=place, private_to=place, inside=(place,))
        return Team(self.db, scope)

    def do(self, work):
        with self.db.transaction() as tx:
            return work(tx.scoped(self.scope))

    def remember(self, *texts, **fields):
        private_to = self.scope.private_to
        made = [memory(text, self.scope.person, private_to=private_to, **fields) for text in texts]
        self.do(lambda store: [Memories(store).add(each) for each in made])
        return made

    def converse(self, turns, session=None):
        """Each turn is a list of (kind, text). In a new session, unless one is given."""
        scope = self.scope

        def write(store):
            thread = Place.of_thread(SPACE, scope.conversation.channel, str(next(_numbers)))
            where = session.id if session else store.sessions.find_or_create(thread, 1).id
            for lines in turns:
                turn = next(_numbers)
                for kind, text in lines:
                    said = line(kind, text, turn, scope.person, where, private_to=scope.private_to)
                    store.transcript.add(said)
            store.sessions.answered(where, turn, scope.private_to)
            return store.sessions.get(where)

        return self.do(write)

    def context(self, session, budget, turn=None, sources=CONTEXT_SOURCES):
        """What the model is given for a turn: the session's last, unless one is named."""
        request = PromptRequest(
            scope=self.scope,
            session=session,
            turn=turn or session.last_turn,
            trace="trace",
            acting=ActingProfile(run="trace", profile=self.scope.profile),
            budget=budget,
        )
        with self.db.transaction(read_only=True) as tx:
            return load_prompt(tx, sources, None, request).context
