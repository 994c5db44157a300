"""`audit`: the caller's part of the record."""

import re
from dataclasses import replace

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command
from bulkhead.gateway.db.queries.audit import AuditEntry, AuditFilter, AuditKind
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.audit.filters import REFUSALS, filter_of
from bulkhead.gateway.features.audit.reading import Names, reader_for

_SHOWN = 15


async def read_filter(call: Call) -> AuditFilter:
    chat = call.chat.space if call.chat else None
    wanted = await call.read(lambda store: filter_of(store, call.confined_to, call.values, chat))
    return replace(
        wanted, place=(await call.find_place()).place if "place" in call.values else None
    )


def describe_entry(call: Call, names: Names, entry: AuditEntry) -> str:
    parts = [f"`{entry.id}` {entry.at:%Y-%m-%d %H:%M} {entry.kind} {code(entry.action)}"]
    parts.append(f"by {code(entry.actor)}")
    if entry.place:
        parts.append(f"in {call.name(entry.place)}")
    about = {"compartment": names.compartment(entry), **names.details(entry), "trace": entry.trace}
    facts = [f"{name} {code(clip(text, 80))}" for name, text in about.items() if text]
    return f"- {' '.join(parts)}" + (f": {', '.join(facts)}" if facts else "")


async def audit(call: Call) -> Reply:
    wanted, before = await read_filter(call), unquoted(call.values.get("before", ""))
    if before and not re.fullmatch(r"[0-9]{1,18}", before):
        raise Refusal("`before` takes the number of an entry.")
    reader = reader_for(call.role, call.author, call.here.space)

    def read(store: TenantStore) -> Reply:
        found = store.audit.latest(
            reader, wanted, _SHOWN + 1, before=int(before) if before else None
        )
        if not found:
            return Reply("Your part of the audit record has nothing like that.")
        shown = found[:_SHOWN]
        names = Names(store, shown)
        lines = "\n".join(describe_entry(call, names, entry) for entry in shown)
        older = f"\n\nFor older ones, add `before={shown[-1].id}`." if found[_SHOWN:] else ""
        return Reply(f"**Audit record**, newest first, in UTC\n\n{lines}{older}")

    return await call.read(read)


SPEC = CommandSpec(
    "audit",
    "Show your part of the audit record",
    (
        Option("kind", "What happened", choices=(*AuditKind, REFUSALS)),
        Option("compartment", "A compartment’s name, or an erased one’s id"),
        Option("person", "Who did it: a mention, an account, `operator` or `system`"),
        Option("place", "`here`, a #channel or `space`"),
        Option("trace", "A trace id"),
        Option("since", "A time ago (`12h`, `7d`), or a day (`2030-01-31`)"),
        Option("until", "Likewise. That moment is left out"),
        Option("before", "The number of an entry, to see older ones"),
    ),
)

COMMANDS = (Command(SPEC, audit),)
