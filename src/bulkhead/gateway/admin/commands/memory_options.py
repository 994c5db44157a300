"""The options that the memory commands share, and how each is read."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from bulkhead.adapters.commands import Option
from bulkhead.gateway.admin.call import Call, Refusal
from bulkhead.gateway.base import limits
from bulkhead.gateway.store.handle import now
from bulkhead.gateway.store.memories import Memory, Subject
from bulkhead.gateway.store.transaction import CompartmentStore
from bulkhead.routing.scope import Scope

ID = Option("id", "The memory's id, from `memory list`", required=True)
SUBJECT = Option("subject", "What it is about", choices=tuple(Subject))
EXPIRES = Option("expires", "Its last day (`2030-01-31`), its life (`12h`, `30d`, `2w`) or `never`")

_LIFE = re.compile(r"([1-9]\d{0,3})\s*(h|hours?|d|days?|w|weeks?)")
_HOURS = {"h": 1, "d": 24, "w": 168}


def read_id(call: Call) -> str:
    return call.values["id"].strip("`#\"'“”‘’ ").casefold()


def find_memory(store: CompartmentStore, scope: Scope, call: Call) -> Memory:
    found = store.memories.by_id(scope.inside, [read_id(call)])
    if not found or found[0].superseded_by:
        raise Refusal("There is no such memory here. `memory list` shows their ids.")
    return found[0]


async def read_text(call: Call) -> str:
    text = call.values["text"]
    if len(text) > limits.MEMORY_CHARACTERS:
        raise Refusal(
            f"A memory may have {limits.MEMORY_CHARACTERS:,} characters, and that has "
            f"{len(text):,}. Shorten it, or make several."
        )
    return await call.here.lookups.with_names(call.here.location, text)


def read_expiry(typed: str) -> datetime | None:
    typed = re.sub("[‐‑‒–—−]", "-", typed.casefold())
    if typed == "never":
        return None
    if life := _LIFE.fullmatch(typed):
        return now() + timedelta(hours=int(life[1]) * _HOURS[life[2][0]])
    with suppress(ValueError):
        end = datetime.combine(date.fromisoformat(typed), time.max, UTC)
        if end <= now():
            raise Refusal("That day is past, so the memory would never be used.")
        return end
    raise Refusal("`expires` takes a day such as `2030-01-31`, a life such as `30d`, or `never`.")
