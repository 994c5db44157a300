"""The tenant file's suggestions, and who may change a compartment's memories."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.file_values import Name, WrittenAccount
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.contracts.sections import (
    Applying,
    CompartmentFields,
    FileModel,
    Leavers,
    Mentions,
    Section,
)
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Origin, Subject
from bulkhead.gateway.features.memory.suggestion_queries import Suggestion, Suggestions, gist
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.routing.ids import UserId

_AUTHOR = UserId("tenant-file")
"""Every suggestion has an author. No platform gives anybody this id."""
_MEMORIES_COMPARED = 100_000


_Memory = Annotated[str, Field(min_length=1, max_length=limits.MEMORY_CHARACTERS)]


class SuggestionsSection(FileModel):
    compartment: Name | None = Field(
        default=None, description="The team compartment where they wait for review."
    )
    person: WrittenAccount | None = Field(
        default=None,
        description="In place of `compartment`: who reviews them in their DM, as SPACE/USER_ID.",
    )
    texts: list[_Memory] = Field(description="One fact each.")

    @model_validator(mode="after")
    def _has_one_reviewer(self) -> Self:
        if bool(self.compartment) == bool(self.person):
            raise ValueError("give either `compartment` or `person`")
        return self


class Suggested(FileModel):
    suggestions: list[SuggestionsSection] = Field(
        default=[], description="Texts to offer for memory. None is used until a person saves it."
    )


class MemoryPolicy(FileModel):
    staff_only_memory: bool | None = Field(
        default=None, description="Whether only staff may change its memories."
    )


def _apply(applying: Applying, file: Suggested) -> None:
    for number, section in enumerate(file.suggestions, start=1):
        with applying.faults.blaming(f"suggestions[{number}]"):
            applying.check_accounts(section.person)
            applying.plan.extend(_suggest(applying, section))


def _suggest(applying: Applying, section: SuggestionsSection) -> list[str]:
    """Leaves out what is waiting, remembered or dismissed, so a file can be applied again."""
    store = applying.store
    if section.person:
        compartment, inside = applying.named.personal(section.person)
        subject = Subject.PERSON
    else:
        compartment = find_compartment(store, section.compartment or "")
        inside, subject = applying.named.team(compartment), Subject.TEAM
    author = compartment.owner or store.people.find_or_create(compartment.made_in, _AUTHOR)
    waiting = Suggestions(inside).waiting(())
    known = {gist(each.text) for each in waiting}
    known |= {gist(each.text) for each in Memories(inside).current((), limit=_MEMORIES_COMPARED)}
    fresh = [
        Suggestion(
            subject=subject,
            text=text,
            private_to=None,
            confidence=Confidence.INFERRED,
            origin=Origin.IMPORTED,
            person_id=author,
            trace=None,
            evidence_id=None,
        )
        for key, text in {gist(text): text for text in section.texts}.items()
        if key not in known
    ]
    fresh = [each for each in fresh if not Suggestions(inside).was_dismissed((), each)]
    added = fresh[: max(limits.WAITING_SUGGESTIONS - len(waiting), 0)]
    for suggestion in added:
        Suggestions(inside).add(suggestion)
    whose = section.person or f"compartment {compartment.name}"
    plan = []
    if added:
        plan.append(f"+ {counted(len(added), 'suggestion')} for {whose}")
    if rest := len(fresh) - len(added):
        plan.append(
            f"! {counted(rest, 'suggestion')} for {whose} did not fit. "
            "Apply again once those that wait are reviewed."
        )
    return plan


def _mentions(file: Suggested) -> Mentions:
    return Mentions(
        compartments=[each.compartment for each in file.suggestions if each.compartment],
        people=[each.person for each in file.suggestions if each.person],
    )


def _without_leavers(_store: TenantStore, file: Suggested, leavers: Leavers) -> Suggested:
    kept = [
        each
        for each in file.suggestions
        if each.compartment not in leavers.compartments and each.person not in leavers.people
    ]
    return file.model_copy(update={"suggestions": kept})


def _apply_policy(_applying: Applying, opened: OpenCompartment, entry: MemoryPolicy) -> list[str]:
    memories, staff_only = Memories(opened.store), entry.staff_only_memory
    if staff_only is None or staff_only == memories.policy().staff_only:
        return []
    memories.set_policy(staff_only=staff_only)
    return ["staff_only_memory"]


SECTION = Section(
    model=Suggested,
    apply=_apply,
    after=["compartments", "suspended"],
    dump=None,  # They are contents, which `export` carries.
    mentions=_mentions,
    without_leavers=_without_leavers,
    stand_ins={"suggestions": lambda _: {"compartment": "unread", "texts": []}},
)
COMPARTMENT_FIELDS = CompartmentFields(
    model=MemoryPolicy,
    apply=_apply_policy,
    dump=lambda opened: {"staff_only_memory": Memories(opened.store).policy().staff_only or None},
)
