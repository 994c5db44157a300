"""A source that the builder has never heard of, beside the installed ones."""

from dataclasses import dataclass, replace

import pytest
from pydantic import BaseModel

from bulkhead.gateway.contracts.context import ContextSource, Description, Placement, Proposed
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.tables.handling import No
from bulkhead.gateway.db.tables.tenant import people
from bulkhead.gateway.engine.prompt.describing import describe_report
from bulkhead.gateway.features.installed import CONTEXT_SOURCES
from bulkhead.gateway.features.memory.tables import memories
from bulkhead.gateway.services.prompt.quoting import labelled
from bulkhead.gateway.services.prompt.report import Report


class TermNotes(BaseModel):
    terms: list[str] = []
    dropped_terms: list[str] = []


@dataclass
class Term:
    key: str
    meaning: str
    is_doubtful = False

    def as_text(self, speakers=None):
        return labelled("A term of the glossary", self.meaning)

    def note_used(self, report):
        report.notes(TermNotes).terms.append(self.key)

    def note_dropped(self, report, why):
        report.notes(TermNotes).dropped_terms.append(self.key)


def describe(store, scope, report):
    notes = report.notes(TermNotes)
    return Description(
        used=[f"- Term {key}" for key in notes.terms],
        left_out=[f"- Term {key}" for key in notes.dropped_terms],
    )


TERMS = [Term("long", "word " * 400), Term("short", "An SLA is a promise.")]
GLOSSARY = ContextSource(
    read=lambda reading: Proposed(parts=TERMS, instructions="Use the glossary's terms."),
    placement=Placement.BEFORE_QUESTION,
    share=0.1,
    peoples_rows=No("the terms are fixed"),
    notes=TermNotes,
    describe=describe,
)
SOURCES = [*CONTEXT_SOURCES, GLOSSARY]


def test_a_new_source_is_held_to_its_share_laid_out_stored_and_described(team):
    team.remember("Never deploy on Fridays")
    session = team.converse([[(Kind.SAID, "hi"), (Kind.ANSWER, "hello")], [(Kind.SAID, "SLA?")]])

    context = team.context(session, 4_000, sources=SOURCES)

    memory, _, _, terms, _ = context.entries
    assert "Fridays" in memory.text and terms.text == TERMS[1].as_text()
    assert "Use the glossary's terms." in context.instructions
    stored = Report.model_validate(context.report.model_dump(mode="json"))
    told = team.do(lambda store: describe_report(SOURCES, store, team.scope, stored))
    used, left_out = told.partition("\n\n**Policy:**")[0].split("**Left out:**")
    assert "Term short" in used and "Fridays" in used and left_out == "\n- Term long"


def test_a_source_must_say_how_erasure_finds_what_it_showed():
    assert replace(GLOSSARY, peoples_rows={"terms": memories})

    with pytest.raises(TypeError, match="peoples_rows"):
        ContextSource(read=GLOSSARY.read, placement=GLOSSARY.placement, share=0.1)
    with pytest.raises(ValueError, match="no field words"):
        replace(GLOSSARY, peoples_rows={"words": memories})
    with pytest.raises(ValueError, match="people must be a compartment's"):
        replace(GLOSSARY, peoples_rows={"terms": people})


def test_a_report_from_before_a_source_was_installed_still_reads(team):
    (fact,) = team.remember("Never deploy on Fridays")
    stored = {"budget": 900, "profile_version": 1, "policy_version": 3, "memories": [fact.id]}

    report = Report.model_validate(stored)
    told = team.do(lambda store: describe_report(SOURCES, store, team.scope, report))

    assert "Fridays" in told and "memory policy version 3" in told and "Term" not in told
