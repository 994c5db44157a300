"""Makes one model of the fields that several features declare."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from pydantic import create_model

from bulkhead.gateway.contracts.sections import FileModel

M = TypeVar("M", bound=FileModel)


def joined(base: type[M], others: Sequence[type[FileModel]]) -> type[M]:
    check_distinct([base, *others])
    bases: Any = (*reversed(others), base)  # The last base's fields come first.
    return cast(type[M], create_model(base.__name__, __base__=bases))


def check_distinct(models: Sequence[type[FileModel]]) -> None:
    names = [name for model in models for name in model.model_fields]
    if twice := {name for name in names if names.count(name) > 1}:
        raise TypeError(f"the tenant file's {', '.join(sorted(twice))} is declared twice")
