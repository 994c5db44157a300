"""Erases what one person left in other people's compartments, and in the tenant."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from sqlalchemy import func

from bulkhead.gateway.db.handle import CompartmentTopic, TenantTopic
from bulkhead.gateway.db.queries.inbox import Stage
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.tables.compartment import messages, outbox, runs
from bulkhead.gateway.db.tables.spend import spend as charges
from bulkhead.gateway.db.tables.system import inbox, spaces, visits
from bulkhead.gateway.db.tables.tenant import identities, stewards
from bulkhead.gateway.db.tables.tools import approvals, cached_results, long_results
from bulkhead.gateway.features.installed import LEAVING
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.features.memory.suggestion_queries import Suggestions
from bulkhead.gateway.features.memory.tables import memories
from bulkhead.gateway.operations.erasure.derived import WRITTEN_BY_PEOPLE, Derived, trace_from
from bulkhead.gateway.operations.erasure.rows import (
    BY_SUBJECT,
    DUE_TABLES,
    delete_where,
    in_batches,
    tables_with,
    texts_written_by_runs,
)
from bulkhead.gateway.services.spend import queries as spend
from bulkhead.routing.ids import PersonId

_NOBODY = "somebody since erased"


class Contributions(CompartmentTopic):
    """In one compartment."""

    def trace(self, persons: Collection[PersonId]) -> Derived:
        return trace_from(self._db, persons)

    def first_unsettled_turn(self) -> int:
        """Every turn before it has ended. Ask before tracing."""
        db = self._db
        ours = inbox.c.compartment_id == db.compartment_id
        is_open = inbox.c.state.in_([Stage.WAITING, Stage.DELIVERING])
        last = db.run(db.select(inbox, func.max(inbox.c.id)).where(ours)).scalar() or 0
        earliest_open = db.select(inbox, func.min(inbox.c.id)).where(ours, is_open)
        return int(db.run(earliest_open).scalar() or last + 1)

    def begun_since(self, turn: int, traced: Derived) -> Derived:
        """The turns from this one on that have a run which was not traced, and their answers."""
        db, late = self._db, Derived()
        recent = db.select(inbox, *inbox.c["id", "session_id", "compartment_id"])
        for item in db.run(recent.where(inbox.c.id >= turn)).all():
            if item.compartment_id != db.compartment_id:
                continue
            for run in db.find(runs, session_id=item.session_id, turn=item.id).all():
                if run.id not in traced.seen:
                    late.turns.add(item.id)
                    late.runs.add(run.id)
            if item.id in late.turns or item.id in traced.turns:
                lines = db.find(messages, session_id=item.session_id, turn=item.id)
                late.lines.update(each.id for each in lines if each.kind not in WRITTEN_BY_PEOPLE)
        return late

    def erase(self, persons: Collection[PersonId], derived: Derived) -> None:
        for step in self.steps(persons, derived):
            step(self)

    @staticmethod
    def steps(
        persons: Collection[PersonId], derived: Derived
    ) -> Iterator[Callable[["Contributions"], object]]:
        """What came of a thing goes before it, so that the rest can be traced again at any step."""
        parts = [
            *(Derived(runs=set(batch)) for batch in in_batches(derived.runs)),
            *(Derived(turns=set(batch)) for batch in in_batches(derived.turns)),
            *map(_lines, in_batches(sorted(derived.lines - derived.own_lines, reverse=True))),
            *(Derived(memories=set(batch)) for batch in in_batches(derived.memories)),
            *map(_lines, in_batches(derived.own_lines)),
        ]
        for part in parts:
            yield partial(Contributions.erase_derived, derived=part)
        for batch in in_batches(derived.own_runs):
            yield partial(Contributions._erase_runs, ids=batch)
        yield partial(Contributions._erase_own, persons=persons)

    def _erase_runs(self, ids: Collection[str]) -> None:
        db = self._db
        db.run(db.update(charges).where(charges.c.trace.in_(ids)).values(person_id=None))
        for table in tables_with("run_id", Wall.COMPARTMENT):
            delete_where(db, table, table.c.run_id.in_(ids))
        delete_where(db, runs, runs.c.id.in_(ids))

    def erase_derived(self, derived: Derived) -> None:
        db = self._db
        for lines in in_batches(derived.lines):
            delete_where(db, messages, messages.c.id.in_(lines))
        for memory in derived.memories:
            Memories(db).forget(memory)
        if derived.memories:
            Suggestions(db).withdraw_about(derived.memories)
        for batch in in_batches(derived.runs):
            for table in texts_written_by_runs(Wall.COMPARTMENT):
                if table is not memories:  # People confirmed these, so they are traced one by one.
                    delete_where(db, table, table.c.trace.in_(batch))
            delete_where(db, long_results, long_results.c.run_id.in_(batch))
            asked = db.update(approvals).where(approvals.c.run_id.in_(batch))
            db.run(asked.values(arguments={}, question=""))
        for turns in in_batches(derived.turns):
            db.run(db.update(outbox).where(outbox.c.turn.in_(turns)).values(text=""))
        if derived.turns:
            delete_where(db, cached_results)

    def _erase_own(self, persons: Collection[PersonId]) -> None:
        db = self._db
        # The money was spent, so it stays on the compartment's account.
        db.run(db.update(charges).where(charges.c.person_id.in_(persons)).values(person_id=None))
        approved = db.update(memories).where(memories.c.approver_id.in_(persons))
        db.run(approved.values(approver=_NOBODY))
        their_runs = db.select(runs, runs.c.id).where(runs.c.person_id.in_(persons))
        for table in tables_with("run_id", Wall.COMPARTMENT):
            delete_where(db, table, table.c.run_id.in_(their_runs))
        for table in tables_with("person_id", Wall.COMPARTMENT):
            delete_where(db, table, table.c.person_id.in_(persons))


def _lines(ids: list[int]) -> Derived:
    return Derived(lines=set(ids))


class PersonEraser(TenantTopic):
    def erase(self, account: Account) -> None:
        """The account's id stays, as in the audit record, and so does any suspension of it."""
        db, person = self._db, account.person
        for hooks in LEAVING:
            if hooks.erase_account:
                hooks.erase_account(db, account)
        for table in tables_with("person_id", Wall.TENANT):
            if table is not identities:
                delete_where(db, table, table.c.person_id == person)
        for table in BY_SUBJECT:
            delete_where(db, table, table.c.subject == spend.subject(spend.PERSON, person))
        for table in (*DUE_TABLES, stewards):
            delete_where(db, table, table.c.user_id == account.user)
        ours = db.select(spaces, spaces.c.space).where(spaces.c.tenant_id == db.tenant_id)
        here = (visits.c.space == str(account.space)) & visits.c.space.in_(ours)
        db.run(db.delete(visits).where(here, visits.c.user_id == account.user))
