"""The rehearsal script's schema, and reading one. docs/how-to/verify.md is its manual."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from bulkhead.gateway.base.toml_file import Location, parse_toml, read_text, validated
from bulkhead.gateway.contracts.file_values import WrittenPlace
from bulkhead.gateway.services.resolution.names import fold_name

ANYONE = "*"


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


_Text = Annotated[str, Field(min_length=1)]
_Texts = Annotated[list[_Text], BeforeValidator(_listed)]
_ByProfile = dict[Annotated[str, AfterValidator(fold_name)], _Texts]
Role = Literal["member", "admin", "guest", "external"]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, frozen=True)


class Step(_Section):
    place: WrittenPlace
    speaker: Role = "member"
    say: _Text | None = None
    command: _Text | None = None
    press: _Text | None = None
    reaches: _ByProfile = {}
    never_reaches: _ByProfile = {}
    answer_has: _Texts = []
    answer_lacks: _Texts = []

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if len(list(filter(None, [self.say, self.command, self.press]))) != 1:
            raise ValueError("give one of `say`, `command` and `press`")
        return self

    @property
    def checks(self) -> int:
        by_profile = [*self.reaches.values(), *self.never_reaches.values()]
        return sum(map(len, [*by_profile, self.answer_has, self.answer_lacks]))


class Scenario(_Section):
    name: _Text
    steps: list[Step] = Field(min_length=1)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not any(step.checks for step in self.steps):
            raise ValueError("it checks nothing, so it could not fail")
        return self


class Script(_Section):
    tenant: _Text | None = None
    tenant_file: _Text | None = None
    scenarios: list[Scenario] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_a_tenant(self) -> Self:
        if not (self.tenant or self.tenant_file):
            raise ValueError("give `tenant`, `tenant_file` or both, at the top of the file")
        return self


def read_script(path: Path) -> Script:
    return validated(Script, parse_toml(read_text(path)), _section_at)


def _section_at(path: Location) -> type[BaseModel]:
    return Step if "steps" in path else Scenario if path else Script
