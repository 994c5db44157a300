"""Reads a tenant file. docs/reference/tenant-file.md is its manual."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from bulkhead.gateway.base.toml_file import Location, parse_toml, read_text, validated
from bulkhead.gateway.operations.tenant_file.head import TenantFile
from bulkhead.gateway.operations.tenant_file.layout import layout


def read_tenant_file(path: Path) -> TenantFile:
    return parse_tenant_file(read_text(path))


def parse_tenant_file(text: str) -> TenantFile:
    return tenant_file_of(parse_toml(text))


def tenant_file_of(data: dict[str, Any]) -> TenantFile:
    return validated(layout().model, data, _section_at)


def _section_at(path: Location) -> type[BaseModel]:
    model: type[BaseModel] = layout().model
    steps = iter(path)
    for step in steps:
        kind = model.model_fields[str(step)].annotation
        if {dict, list} & {get_origin(each) for each in (kind, *get_args(kind))}:
            next(steps)  # An entry's name or number.
        model = next(_models_in(kind))
    return model


def _models_in(kind: Any) -> Iterator[type[BaseModel]]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        yield kind
    for part in get_args(kind):
        yield from _models_in(part)
