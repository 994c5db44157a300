"""`bulkhead apply` from end to end. A file's faults of every kind are reported in one run."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from bulkhead.gateway.base.toml_file import BadFile, Faults
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.layout import layout
from bulkhead.gateway.operations.tenant_file.model import tenant_file_of
from bulkhead.gateway.operations.tenant_file.server_trials import Trials, check_rules


def apply_file(trials: Trials, data: dict[str, Any], *, dry_run: bool, force: bool) -> list[str]:
    """The plan. Raises `BadFile`."""
    faults, plan = Faults(), []
    try:
        file = tenant_file_of(data)
    except BadFile as error:
        raise BadFile("\n".join([str(error), *_of_the_rest(trials, data, force)])) from None
    with faults.gathering():
        warnings = check_rules(trials, file)
    with faults.gathering():
        plan = apply(trials.db, file, dry_run=dry_run or bool(faults.lines), force=force)
    faults.raise_any()
    return plan + warnings


def _of_the_rest(trials: Trials, data: dict[str, Any], force: bool) -> list[str]:
    """The faults of the sections that could be read, if the file's outline could."""
    readable, unread = deepcopy(data), set()
    stand_ins = {kind: make for each in layout().sections for kind, make in each.stand_ins.items()}
    for kind, key in _unreadable_sections(data):
        if kind not in stand_ins or key is None:
            return []
        readable[kind][key] = stand_ins[kind](data[kind][key])
        unread.add(f"{kind}[{key + 1}]" if isinstance(key, int) else f"{kind}.{key}")
    faults = Faults()
    with suppress(BadFile):
        file = tenant_file_of(readable)
        with faults.gathering():
            check_rules(trials, file)
        with faults.gathering():
            apply(trials.db, file, dry_run=True, force=force)
    starts = tuple(f"{field}{after}" for field in unread for after in (":", " ("))
    return [line for line in faults.lines if not line.startswith(starts)]


def _unreadable_sections(data: dict[str, Any]) -> list[tuple[Any, Any]]:
    """Each as its kind, and its name or index. That is `None` for a field at the top."""
    try:
        layout().model.model_validate(data)
    except ValidationError as error:
        paths = [(*each["loc"], None, None) for each in error.errors()]
        return [(path[0], path[1]) for path in paths]
    return []
