"""How a feature puts something into prompts. It proposes, and the engine's builder decides."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from pydantic import BaseModel
from sqlalchemy import Table

from bulkhead.gateway.contracts.tools import Bound
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.db.tables.handling import No
from bulkhead.gateway.services.permissions.block_access import BlockAccess
from bulkhead.gateway.services.prompt.attachments import Attached
from bulkhead.gateway.services.prompt.parts import Part
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.routing.scope import Scope


class Placement(Enum):
    BEFORE_CONVERSATION = auto()
    """For what seldom changes, so that a provider's cache holds."""
    BEFORE_QUESTION = auto()
    """For what was chosen for this question."""
    IN_MESSAGE = auto()
    """For what a message has attached."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """What a source is read with. All are read in one transaction, which cannot write."""

    store: CompartmentStore
    tenant: TenantStore
    scope: Scope
    outsiders_read: bool
    """Also if they were let in after `scope` was resolved."""
    access: BlockAccess
    run: str
    trace: str
    """The run of the whole turn. It differs from `run` for a consulted profile or a stage."""
    message: Line
    earlier: Sequence[Line]
    """The conversation so far, the oldest first."""
    budget: int
    find_knowledge: Callable[[Collection[str], int], Sequence[StoredPassage]] = lambda *_: ()
    """The best few for the message, of the compartment's own and of the collections named."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposed:
    """What a source would like one prompt to hold."""

    parts: Sequence[Part] = ()
    """The most important first. Each goes in whole or not at all."""
    attached: Mapping[int, Sequence[Attached]] = field(default_factory=dict)
    """By line, for a source that is laid out `IN_MESSAGE`. Each is cut to fit."""
    instructions: str = ""
    """Tells the model how to read the parts."""
    after_persona: str = ""
    """An admin's instructions, which add to the profile's."""
    notes: BaseModel | None = None
    """What the source's notes in the report start from."""
    before_acting: Callable[[CompartmentStore, Report], None] | None = None
    """Stores what the run was shown, before its first tool call. A plain turn never calls it."""
    revise: Callable[[Bound, str, Report], str] | None = None
    """Has the last word on the answer that people will see. It only reads, and takes notes."""
    holds_drafts: bool = False
    """Whether nobody may see the answer before it has been revised."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Description:
    """A source's part of a report, in Markdown, for `why` and the sandbox."""

    used: Sequence[str] = ()
    gone: Sequence[str] = ()
    """What was used, and can no longer be shown."""
    left_out: Sequence[str] = ()
    """A long list is cut."""
    always_listed: Sequence[str] = ()
    """What was left out, and is never cut from the list."""
    versions: Sequence[str] = ()
    """Of the policies that applied."""
    summary: str = ""
    """For a consulted profile or a stage, of which no more is shown."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ContextSource:
    read: Callable[[Reading], Proposed]
    placement: Placement
    share: float
    """The most of the budget that it may take. `IN_MESSAGE`, of what the fixed part leaves."""
    peoples_rows: Mapping[str, Table] | No
    """The tables whose rows it shows, each by the field of `notes` that lists the ids shown.

    Erasing a row's author then erases the answers that were made with it.
    """
    fills_spare_room: bool = False
    """Whether what exceeds its share may have the room that nothing else needed."""
    best_last: bool = False
    """Whether its parts are laid out with the most important at the end."""
    notes: type[BaseModel] | None = None
    """Its own fields of a run's report. They hold ids, never text, and each has a default.

    Archives carry them, so their types are those of `db/record_values.py`.
    """
    describe: Callable[[CompartmentStore, Scope, Report], Description] | None = None
    """It shows only what the scope may read now."""

    def __post_init__(self) -> None:
        if isinstance(self.peoples_rows, No):
            return
        for name, table in self.peoples_rows.items():
            if not self.notes or name not in self.notes.model_fields:
                raise ValueError(f"the source's notes have no field {name}")
            if not {"compartment_id", "id", "person_id"} <= set(table.c.keys()):
                raise ValueError(f"{table.name} must be a compartment's, with id and person_id")
