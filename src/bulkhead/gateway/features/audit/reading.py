"""Reads the audit record for a person: their part of it, by their filters, with today's names."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.audit import AuditEntry, Reader
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.audit.queries import DetailNames
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role

FORMAT_VERSION = 1

_AGO = re.compile(r"([1-9]\d{0,3})\s*(m|h|d|w)(?:in(?:ute)?s?|ours?|ays?|eeks?)?", re.ASCII)
_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}
_TOO_LONG_FOR_A_LINE = ("chain",)


def reader_for(role: Role, account: str, space: Space) -> Reader:
    """For somebody on a platform. The operator's is `Reader()`."""
    return Reader(
        account=account,
        tenant_admin=role is Role.TENANT_ADMIN,
        admin_of=space if role is Role.SPACE_ADMIN else None,
    )


def read_moment(option: str, typed: str) -> datetime:
    """A time ago, or a date or time, in UTC unless it says otherwise. Raises `Refusal`."""
    text = unquoted(typed)
    if ago := _AGO.fullmatch(text.casefold()):
        return now() - timedelta(minutes=int(ago[1]) * _MINUTES[ago[2]])
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    raise Refusal(
        f"`{option}` takes a time ago (`30m`, `12h`, `7d`, `2w`), a day (`2030-01-31`) "
        "or a time (`2030-01-31T09:00`), in UTC."
    )


class Names:
    """What the ids in some entries are called today. What has been erased keeps its id."""

    def __init__(self, store: TenantStore, entries: Collection[AuditEntry]) -> None:
        def ids(detail: str) -> set[Any]:
            return {entry.details[detail] for entry in entries if detail in entry.details}

        compartments = store.compartments.by_id({e.compartment for e in entries if e.compartment})
        self._compartments = {
            key: "(personal)" if each.owner else each.name for key, each in compartments.items()
        }
        renamed = {e.compartment for e in entries if e.compartment and "old_name" in e.details}
        names = _by_digest(store, renamed)
        self._details: dict[str, Mapping[Any, str]] = {
            "profile": {p.id: p.name for p in store.profiles.by_id(ids("profile")).values()},
            "old_name": names,
            "new_name": names,
            **DetailNames(store).of([entry.details for entry in entries]),
        }

    def compartment(self, entry: AuditEntry) -> str | None:
        return entry.compartment and self._compartments.get(entry.compartment, entry.compartment)

    def details(self, entry: AuditEntry) -> dict[str, str]:
        """As plain text."""
        return {
            name: self._details.get(name, {}).get(str(value)) or _as_text(value)
            for name, value in entry.details.items()
            if name not in _TOO_LONG_FOR_A_LINE
        }


def _by_digest(store: TenantStore, renamed: Collection[CompartmentId]) -> dict[str, str]:
    """The record keeps only a name's digest, so an erased compartment's name is gone from it."""
    if not renamed:
        return {}
    names = [team.name for team in store.compartments.teams()]
    names += [name for compartment in renamed for name in store.names.former(compartment)]
    return {store.audit.digest(name): name for name in names}


def as_json_line(entry: AuditEntry) -> str:
    return json.dumps(
        {
            "version": FORMAT_VERSION,
            "id": entry.id,
            "at": entry.at.isoformat(),
            "kind": entry.kind,
            "action": entry.action,
            "actor": entry.actor,
            "space": entry.space and str(entry.space),
            "place": entry.place and str(entry.place),
            "compartment": entry.compartment,
            "personal": entry.personal,
            "trace": entry.trace,
            "details": entry.details,
        }
    )


def _as_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return " ".join(_as_text(each) for each in value.values() if each)
    if isinstance(value, list):
        return " ".join(map(_as_text, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
