"""`audit`: the caller's part of the record."""

import re

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command
from bulkhead.gateway.db.queries.audit import OPERATOR, SYSTEM, AuditEntry, AuditFilter, AuditKind
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.audit.reading import Names, read_moment, reader_for
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.ids import CompartmentId, UserId
from bulkhead.routing.roles import Role, account

REFUSALS = "refusals"

_SHOWN = 15
_PERSON = re.compile(r"<@(\w{1,64})>|(\w{1,64})", re.ASCII)


async def read_filter(call: Call) -> AuditFilter:
    values = {name: unquoted(text) for name, text in call.values.items()}
    kind = values.get("kind")
    moments = {
        name: read_moment(name, values[name]) for name in ("since", "until") if name in values
    }
    return AuditFilter(
        kind=AuditKind(kind) if kind and kind != REFUSALS else None,
        refusals=kind == REFUSALS,
        actor=_actor(call, values["person"]) if "person" in values else None,
        place=(await call.find_place()).place if "place" in values else None,
        compartment=await _compartment(call, values.get("compartment")),
        trace=values.get("trace", "").casefold(),
        since=moments.get("since"),
        until=moments.get("until"),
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


def _actor(call: Call, typed: str) -> str:
    if typed.casefold() in (OPERATOR, SYSTEM):
        return typed.casefold()
    if call.chat and (person := _PERSON.fullmatch(typed)):
        return account(call.chat.space, UserId(person[1] or person[2]))
    if re.fullmatch(r"\w+:[\w-]+/\w+", typed, re.ASCII):
        return typed
    raise Refusal("`person` takes an account such as `slack:T0001/U0001` or, in chat, a mention.")


async def _compartment(call: Call, typed: str | None) -> CompartmentId | None:
    if not typed:
        return None
    name = fold_name(typed)
    team = await call.read(lambda store: store.compartments.team_named(name))
    if team:
        return team.id
    if call.role is Role.TENANT_ADMIN and not re.fullmatch("[0-9a-f]{16}", name):
        raise Refusal(
            f"There is no compartment {code(clip(name, 60))}. For an erased one, give its id."
        )
    # To anybody else, one that is missing looks like one that is hidden.
    return CompartmentId(name)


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
    apart=True,
)

COMMANDS = (Command(SPEC, audit),)
