"""What a feature adds to the tenant file: sections, and fields of profiles and compartments."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar, cast

from pydantic import BaseModel, ConfigDict

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_document import Document
from bulkhead.gateway.base.toml_file import Faults
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.edits import Moment
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Tenant, parse_account


class FileModel(BaseModel):
    """Each field needs a `description`, for the schema. One that is `None` stays as it is."""

    # Its validator is built at the first use, which a gateway may never come to.
    model_config = ConfigDict(
        extra="forbid", str_strip_whitespace=True, frozen=True, defer_build=True
    )


M = TypeVar("M", bound=FileModel)
T = TypeVar("T")


class Named(Protocol):
    """The compartments that a file mentions. Any other raises `PermissionError`."""

    def team(self, compartment: Compartment) -> CompartmentStore: ...

    def personal(self, account: str) -> tuple[Compartment, CompartmentStore]:
        """Makes the compartment if the person has none."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Applying:
    """One run of `apply`. If there is any fault at its end, nothing is changed."""

    tenant: Tenant
    store: TenantStore
    spaces: Sequence[Space]
    named: Named
    built_in_tools: Collection[str]
    profile_fields: Sequence["ProfileFields[Any]"]
    compartment_fields: Sequence["CompartmentFields[Any]"]
    moment: Moment
    force: bool
    plan: list[str]
    faults: Faults
    author: str = OPERATOR
    last_checks: list[Callable[[], None]] = field(default_factory=list)
    """They run once every section is applied."""

    def added_to_profile(self, profile: Profile, entry: FileModel) -> list[str]:
        """Applies what other features add to the entry, and returns the fields that changed."""
        return [
            changed
            for fields in self.profile_fields
            for changed in fields.apply(self, profile, part(entry, fields.model))
        ]

    def added_to_compartment(self, compartment: Compartment, entry: FileModel) -> list[str]:
        opened = OpenCompartment(compartment, self.store, self.named.team(compartment))
        return [
            changed
            for fields in self.compartment_fields
            for changed in fields.apply(self, opened, part(entry, fields.model))
        ]

    def check_enrolled(self, *spaces: Space | None) -> None:
        for space in spaces:
            if space and space not in self.spaces:
                raise Refusal(f"`{space}` is not in `spaces`")

    def check_accounts(self, *accounts: str | None) -> None:
        self.check_enrolled(*(parse_account(each)[0] for each in accounts if each))


@dataclass(frozen=True, slots=True, kw_only=True)
class Dumping:
    """One run of `dump`. `apply` must find nothing to change in what it writes."""

    tenant: Tenant
    store: TenantStore
    file: Document
    teams: Mapping[CompartmentId, Compartment]
    added_to_profile: Callable[[Profile], dict[str, Any]]
    added_to_compartment: Callable[[Compartment], dict[str, Any]]
    named: set[CompartmentId] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)
    """A line for each thing that could not be written."""

    def name(self, compartment: CompartmentId) -> str:
        """Call for each that you refer to, so that the file also makes it."""
        self.named.add(compartment)
        return self.teams[compartment].name


@dataclass(frozen=True, slots=True, kw_only=True)
class Mentions:
    """Whom a section is about. Only these are opened to it, and checked for having left."""

    compartments: Collection[str] = ()
    """Those that it gives more than a binding."""
    people: Collection[str] = ()
    bound: Sequence[tuple[str, Place]] = ()
    made_for: Sequence[tuple[str, Place]] = ()
    """These two pair compartments with their places, by which an erased one is known."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Leavers:
    """Those whom an old file must not bring back."""

    erased: Collection[str]
    compartments: Collection[str]
    """The erased and the offboarded."""
    people: Collection[str]
    deleted: list[str] = field(default_factory=list)
    orphaned: list[str] = field(default_factory=list)
    """To these two a section adds what else it leaves out, as `block terms`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Section(Generic[M]):
    model: type[M]
    """Its fields stand at the top of the file. Each needs a default."""
    apply: Callable[[Applying, M], None]
    after: Collection[str] = ()
    """The fields at the top of the file that are applied first."""
    dump: Callable[[Dumping], None] | None
    dump_last: Callable[[Dumping], None] | None = None
    """For what depends on the compartments that other sections name."""
    mentions: Callable[[M], Mentions] = lambda _: Mentions()
    without_leavers: Callable[[TenantStore, M, Leavers], M] | None = None
    stand_ins: Mapping[str, Callable[[Any], dict[str, Any]]] = field(default_factory=dict)
    """By field, a harmless entry for an unreadable one, so that the rest can still be checked."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ProfileFields(Generic[M]):
    """Further fields of `[profiles.*]`, which the feature keeps in a table of its own."""

    model: type[M]
    apply: Callable[[Applying, Profile, M], list[str]]
    """Returns the fields that it changed. Raises `Refusal`."""
    dump: Callable[[TenantStore, Profile], Mapping[str, Any]]
    after: Collection[str] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class CompartmentFields(Generic[M]):
    """Further fields of `[compartments.*]`. They are applied before the file's bindings."""

    model: type[M]
    apply: Callable[[Applying, OpenCompartment, M], list[str]]
    """Returns the fields that it changed. Raises `Refusal`."""
    dump: Callable[[OpenCompartment], Mapping[str, Any]]
    """A field at its default is `None`."""
    after: Collection[str] = ()
    check_alone: Callable[[Applying, M], None] | None = None
    """For a template, which has no compartment yet. Raises `Refusal` as `apply` would."""


def without(entries: Mapping[str, T], names: Collection[str]) -> dict[str, T]:
    return {name: entry for name, entry in entries.items() if name not in names}


def part(whole: FileModel, model: type[M]) -> M:
    """Only the fields that one feature declared."""
    values = {name: getattr(whole, name) for name in model.model_fields}
    return cast(M, model.model_construct(**values))
