"""The tenant file's schema, and reading one. docs/reference/tenant-file.md is its manual."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_file import (
    NEEDS_QUOTES,
    Location,
    parse_toml,
    read_text,
    validated,
)
from bulkhead.gateway.db.queries.tool_servers import Caching, OAuth
from bulkhead.gateway.features.profiles.team_section import Lineup, StageSection
from bulkhead.gateway.features.tools.section import Rules, ServerSection
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.gateway.services.routes.admit import read_admit
from bulkhead.gateway.services.routes.written_places import check_people, read_place, read_space
from bulkhead.routing.bindings import Admit, Respond
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.ids import RoleId, UserId, check_ids
from bulkhead.routing.places import Place, PlaceKind, Space
from bulkhead.routing.roles import account

T = TypeVar("T")

READERS = {
    "public": Readers(Audience.MEMBERS),
    "private": Readers(Audience.MEMBERS, private=True),
    "shared": Readers(Audience.EXTERNAL),
    "shared-private": Readers(Audience.EXTERNAL, private=True),
}


def _from_text(read: Callable[[str], T]) -> PlainValidator:
    def validate(value: object) -> T:
        if not isinstance(value, str):
            raise ValueError(NEEDS_QUOTES)
        return read(value)

    return PlainValidator(validate, json_schema_input_type=str)


def _admit(value: object) -> Admit:
    words: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(word, str) for word in words):
        raise ValueError(NEEDS_QUOTES)
    if not words:
        raise ValueError('it lists nobody. To admit nobody, write state = "closed"')
    try:
        return read_admit(" ".join(words))
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None


def read_account(text: str) -> str:
    space, slash, user = text.strip().partition("/")
    if not slash:
        raise ValueError("write SPACE/USER_ID, as `whoami` shows it")
    check_ids(user)
    check_people(read_space(space), [user])
    return account(read_space(space), UserId(user))


EVERYONE = RoleId("@everyone")


def _role(text: str) -> RoleId:
    if text.strip().casefold().removeprefix("@") == "everyone":
        return EVERYONE
    if not (text.strip().isascii() and text.strip().isdecimal()):
        raise ValueError("write a Discord role's id, which is all digits, or @everyone")
    return RoleId(text.strip())


_Folded = BeforeValidator(lambda v: v.strip().casefold() if isinstance(v, str) else v)
_Name = Annotated[str, AfterValidator(clean_name)]
_Space = Annotated[Space, _from_text(read_space)]
WrittenPlace = Annotated[Place, _from_text(read_place)]
_Account = Annotated[str, _from_text(read_account)]
_Admit = Annotated[Admit, PlainValidator(_admit, json_schema_input_type=str | list[str])]
_Memory = Annotated[str, Field(min_length=1, max_length=limits.MEMORY_CHARACTERS)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, frozen=True)


class ProfileSection(_Section):
    persona: str | None = Field(None, min_length=1, max_length=limits.PERSONA_CHARACTERS)
    model: str | None = None
    fallback_model: str | None = None
    offered_to: list[_Space] | None = None
    tools: Rules | None = None
    approvers: list[_Account] | None = None
    consults: list[_Name] | None = None


class TeamSection(Lineup):
    offered_to: list[_Space] | None = None


class BindingSection(_Section):
    place: WrittenPlace
    profile: _Name | None = None
    compartment: _Name | None = None
    per: Annotated[Literal["channel", "thread", "person"], _Folded] | None = None
    admit: _Admit | None = None
    respond: Annotated[Respond, _Folded] | None = None
    state: Annotated[Literal["active", "paused", "closed", "door"], _Folded] | None = None
    hold: Annotated[Literal["archived", "widened"], _Folded] | None = None
    readers: Annotated[Literal["public", "private", "shared", "shared-private"], _Folded] | None = (
        None
    )
    muted: bool | None = None

    @property
    def only_mutes(self) -> bool:
        return self.model_fields_set == {"place", "muted"}

    @model_validator(mode="after")
    def _lists_ids(self) -> Self:
        if self.admit:
            check_people(self.place.space, self.admit.people, self.admit.roles)
        return self

    @model_validator(mode="after")
    def _suits_its_place(self) -> Self:
        if self.hold and self.state != "paused":
            raise ValueError('`hold` goes with state = "paused"')
        if self.readers and self.place.kind is not PlaceKind.CHANNEL:
            raise ValueError("only a channel has `readers`")
        if self.muted and self.place.kind is not PlaceKind.THREAD:
            raise ValueError("only a thread can be `muted`")
        return self


class CompartmentSection(_Section):
    space: _Space | None = None
    audience: Annotated[Literal["members", "external"], _Folded] | None = None
    made_for: WrittenPlace | None = None
    made_by: WrittenPlace | None = None
    tools: Rules | None = None
    staff_only_memory: bool | None = None

    @model_validator(mode="after")
    def _names_both_places(self) -> Self:
        if bool(self.made_for) != bool(self.made_by):
            raise ValueError("give both `made_for` and `made_by`, or neither")
        if self.made_for and self.made_by and self.made_for.space != self.made_by.space:
            raise ValueError("`made_for` and `made_by` must be in one space")
        return self


class SuspendedSection(_Section):
    tenant: bool = False
    spaces: list[_Space] = []
    people: list[_Account] = []
    compartments: list[_Name] = []


class SuggestionsSection(_Section):
    compartment: _Name | None = None
    person: _Account | None = None
    texts: list[_Memory]

    @model_validator(mode="after")
    def _has_one_reviewer(self) -> Self:
        if bool(self.compartment) == bool(self.person):
            raise ValueError("give either `compartment` or `person`")
        return self


class BlockSection(_Section):
    text: str = ""
    description: str | None = None
    example: str | None = None
    limit: int | None = None
    review: bool | None = None
    stale_days: int | None = Field(None, ge=0, le=10_000)
    readers: list[str] | None = None
    writer: str | list[str] | None = None
    """A list is let through, so that the message can say what is wrong with it."""
    outsiders: list[str] | None = None
    withheld: list[str] = []
    removed: bool = False

    @property
    def writers(self) -> list[str]:
        written = [self.writer] if isinstance(self.writer, str) else self.writer or []
        return [seat for seat in written if seat]


class CapSection(_Section):
    dollars: float | None = Field(None, ge=0, le=1e9, strict=True)
    tokens: int | None = Field(None, ge=0, le=10**15)


class CapsSection(_Section):
    tenant: CapSection | None = None
    each_compartment: CapSection | None = None
    each_person: CapSection | None = None
    compartments: dict[_Name, CapSection] = {}
    people: dict[_Account, CapSection] = {}


class TenantFile(_Section):
    """A field that is `None` was left out, and so stays as it is."""

    tenant: _Name
    spaces: list[_Space] = []
    admin_space: _Space | None = None
    admins: list[_Account] | None = None
    staff_roles: list[Annotated[RoleId, _from_text(_role)]] | None = None
    models: list[str] | None = None
    profiles: dict[str, ProfileSection] = {}
    bindings: list[BindingSection] = []
    tool_servers: dict[str, ServerSection] = {}
    blocks: dict[str, BlockSection] = {}
    teams: dict[str, TeamSection] = {}
    caps: CapsSection = CapsSection()
    compartments: dict[_Name, CompartmentSection] = {}
    suspended: SuspendedSection = SuspendedSection()
    suggestions: list[SuggestionsSection] = []


def read_tenant_file(path: Path) -> TenantFile:
    return parse_tenant_file(read_text(path))


def parse_tenant_file(text: str) -> TenantFile:
    return tenant_file_of(parse_toml(text))


def tenant_file_of(data: dict[str, Any]) -> TenantFile:
    return validated(TenantFile, data, _section_at)


def _section_at(path: Location) -> type[BaseModel]:
    match path:
        case ("profiles", _):
            return ProfileSection
        case ("bindings", _):
            return BindingSection
        case ("compartments", _):
            return CompartmentSection
        case ("suspended",):
            return SuspendedSection
        case ("suggestions", _):
            return SuggestionsSection
        case ("blocks", _):
            return BlockSection
        case ("teams", _, *within):
            return StageSection if within else TeamSection
        case ("tool_servers", _):
            return ServerSection
        case ("tool_servers", _, part, *_):
            return OAuth if part == "oauth" else Caching
        case ("caps", *within):
            return CapSection if within else CapsSection
    return TenantFile
