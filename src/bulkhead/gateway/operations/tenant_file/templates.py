"""Templates, whose fields are put together from what the features declare."""

from collections.abc import Sequence
from functools import cached_property, partial
from types import GenericAlias
from typing import Annotated, Any

from pydantic import Field, PlainValidator, create_model
from pydantic.fields import FieldInfo

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_file import NEEDS_QUOTES
from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.contracts.file_values import Folded, Name
from bulkhead.gateway.contracts.sections import Applying, Dumping, FileModel, Section, part
from bulkhead.gateway.db.queries.templates import Fields
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.operations.erasure import template as retention
from bulkhead.gateway.operations.tenant_file.joining import joined
from bulkhead.gateway.services.routes.admit import read_admit, written_admit
from bulkhead.gateway.services.routes.finding import find_profile
from bulkhead.routing.bindings import Respond


def _admit(value: object) -> str:
    words: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(word, str) for word in words):
        raise ValueError(NEEDS_QUOTES)
    try:
        written = written_admit(read_admit(" ".join(words)))
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None
    return written if isinstance(written, str) else " ".join(written)


_Admit = Annotated[str, PlainValidator(_admit, json_schema_input_type=str | list[str])]


class Template(FileModel):
    """What it gives the binding. The features add what it gives the compartment."""

    profile: Name | None = Field(default=None, description="The profile or team that answers.")
    admit: _Admit | None = Field(
        default=None, description="Who may speak: members, guests, external, or people and roles."
    )
    respond: Annotated[Respond, Folded] | None = Field(default=None, description="When it answers.")
    threads: bool | None = Field(
        default=None, description="On Discord, whether each question gets a thread."
    )


class _Removable(FileModel):
    removed: bool = Field(default=False, description="Deletes it. What it has set up stays.")


class TemplateLayout:
    def __init__(self, features: Sequence[Feature]) -> None:
        self.compartment_fields = [each for one in features for each in one.compartment_fields]
        self.template_fields = [each for one in features for each in one.template_fields]
        self.template_fields.append(retention.TEMPLATE_FIELDS)
        self._models: list[type[FileModel]] = [
            *(each.model for each in self.template_fields),
            *(each.model for each in self.compartment_fields),
        ]

    @property
    def fields(self) -> dict[str, FieldInfo]:
        models: list[type[FileModel]] = [Template, *self._models]
        return {name: field for model in models for name, field in model.model_fields.items()}

    @cached_property
    def model(self) -> type[Template]:
        return joined(Template, self._models)

    def check(self, applying: Applying, fields: Fields) -> None:
        """Raises `Refusal` for what would fail in any compartment."""
        template = self.model.model_validate(fields)
        if template.profile is None:
            raise Refusal("A template needs a `profile`.")
        find_profile(applying.store, template.profile)
        for added in self.template_fields:
            if added.check:
                added.check(applying.store, part(template, added.model))
        for settings in self.compartment_fields:
            if settings.check_alone:
                settings.check_alone(applying, part(template, settings.model))


def as_stored(template: FileModel) -> dict[str, Any]:
    return template.model_dump(mode="json", exclude_none=True, exclude={"removed"})


def check_unused(store: TenantStore, name: str) -> None:
    if places := store.templates.named_by(name):
        raise Refusal(f"The binding of `{places[0]}` names it. First bind that with another.")


def _apply(layout: TemplateLayout, applying: Applying, file: Any) -> None:
    """Bindings name templates, and templates name what comes after bindings, so checks go last."""
    stored = applying.store.templates
    for name, entry in file.templates.items():
        old = stored.named(name)
        new = {**(old or {}), **as_stored(entry)}
        if entry.removed:
            if old is not None:
                stored.remove(name)
                applying.plan.append(f"- template {name}")
        elif new != old:
            stored.save(name, new)
            changed = ", ".join(key for key in new if new[key] != (old or {}).get(key))
            applying.plan.append(f"{'+' if old is None else '~'} template {name}: {changed}")
        if new != old or entry.removed:
            applying.last_checks.append(partial(_check, layout, applying, name))


def _check(layout: TemplateLayout, applying: Applying, name: str) -> None:
    with applying.faults.blaming(f"templates.{name}"):
        if (fields := applying.store.templates.named(name)) is None:
            check_unused(applying.store, name)
        else:
            layout.check(applying, fields)


def _dump(dumping: Dumping) -> None:
    for name, fields in dumping.store.templates.all().items():
        dumping.file.section("templates", name, fields=fields)


def section(features: Sequence[Feature]) -> Section[Any]:
    layout = TemplateLayout(features)
    field: Any = (
        GenericAlias(dict, (Name, joined(layout.model, [_Removable]))),
        Field(default={}, description="What `onboard` gives a new compartment, by name."),
    )
    return Section(
        model=create_model("Templates", __base__=FileModel, templates=field),
        apply=partial(_apply, layout),
        after=["profiles"],
        dump=_dump,
        stand_ins={"templates": lambda _: {}},
    )
