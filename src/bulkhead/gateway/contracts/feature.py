"""All that a feature adds to the gateway."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bulkhead.gateway.contracts.checks import TenantCheck
from bulkhead.gateway.contracts.commands import Call, Command
from bulkhead.gateway.contracts.context import ContextSource
from bulkhead.gateway.contracts.figures import Figure
from bulkhead.gateway.contracts.hooks import FileStore, TurnHooks
from bulkhead.gateway.contracts.jobs import Job
from bulkhead.gateway.contracts.leaving import LeavingHooks
from bulkhead.gateway.contracts.openings import OpeningKind
from bulkhead.gateway.contracts.pages import Form, Page, Panel, Tab
from bulkhead.gateway.contracts.sections import CompartmentFields, ProfileFields, Section
from bulkhead.gateway.contracts.templates import TemplateFields
from bulkhead.gateway.contracts.tools import ToolSpec
from bulkhead.gateway.services.search import SearchSource


@dataclass(frozen=True, slots=True, kw_only=True)
class Feature:
    name: str

    tools: Sequence[ToolSpec] = ()

    jobs: Sequence[Job] = ()

    commands: Sequence[Command[Call]] = ()

    pages: Sequence[Page] = ()
    tabs: Sequence[Tab] = ()
    panels: Sequence[Panel] = ()
    forms: Sequence[Form] = ()
    figures: Sequence[Figure] = ()
    openings: Sequence[OpeningKind[Any]] = ()
    checks: Sequence[TenantCheck] = ()

    sections: Sequence[Section[Any]] = ()
    profile_fields: Sequence[ProfileFields[Any]] = ()
    compartment_fields: Sequence[CompartmentFields[Any]] = ()
    template_fields: Sequence[TemplateFields[Any]] = ()

    leaving: LeavingHooks | None = None

    context: Sequence[ContextSource] = ()
    search: Sequence[SearchSource] = ()
    hooks: TurnHooks | None = None
    file_store: FileStore | None = None
    """Exactly one feature has it."""
