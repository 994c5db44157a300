"""The options that the memory commands share, and how each is read."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from bulkhead.adapters.commands import Option
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.options import read_id
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.memory.queries import Memories, Memory, Subject
from bulkhead.routing.scope import Scope

ID = Option("id", "The memory's id, from `memory list`", required=True)
SUBJECT = Option("subject", "What it is about", choices=tuple(Subject))
EXPIRES = Option("expires", "Its last day (`2030-01-31`), its life (`12h`, `30d`, `2w`) or `never`")

OVERTAKEN = "Somebody else has just changed that memory. `memory list` shows how it reads now."

_LIFE = re.compile(r"([1-9]\d{0,3})\s*(h|hours?|d|days?|w|weeks?)")
_TRAILING_OPTION = re.compile(r"\s((?:expires|subject)=[\w-]{1,20})\Z", re.IGNORECASE)
_HOURS = {"h": 1, "d": 24, "w": 168}


def find_memory(store: CompartmentStore, scope: Scope, call: Call) -> Memory:
    found = Memories(store).by_id(scope.inside, [read_id(call)])
    if found and not found[0].superseded_by:
        return found[0]
    while found and (successor := found[0].superseded_by):
        found = Memories(store).by_id(scope.inside, [successor])
    if found:
        raise Refusal(f"That memory has been replaced by `{found[0].id}`. Use that id.")
    raise Refusal("There is no such memory here. `memory list` shows their ids.")


async def read_text(call: Call) -> str:
    text = await call.platforms.with_names(call.values["text"])
    if option := _TRAILING_OPTION.search(text):
        raise Refusal(
            f"I have not saved that, as `{option[1]}` would become part of the text. Give the "
            "option before the text or, if it is part of it, end with a full stop."
        )
    if len(text) > limits.MEMORY_CHARACTERS:
        raise Refusal(
            f"A memory may have {limits.MEMORY_CHARACTERS:,} characters, and that has "
            f"{len(text):,}. Shorten it, or make several."
        )
    return text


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
