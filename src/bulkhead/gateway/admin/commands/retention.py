"""`compartment retain`."""

import re

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.wording import counted
from bulkhead.gateway.admin.call import Call, Command, Refusal
from bulkhead.gateway.admin.commands.erasing import CONFIRMS
from bulkhead.gateway.admin.confirming import (
    CONFIRM,
    confirming,
    insist_on_yes,
)
from bulkhead.gateway.admin.lifecycle.targets import find_compartment
from bulkhead.gateway.resolution.names import fold_name
from bulkhead.gateway.store.audit import AuditKind
from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.routing.roles import Role

_DAYS = re.compile(r"(\d{1,9}) ?(?:d|days?)?", re.IGNORECASE)
_MOST_DAYS = 36_500
_FOREVER = "forever"


async def retain(call: Call) -> Reply:
    def work(tx: Transaction) -> str:
        store = tx.tenant(call.tenant.id)
        team = find_compartment(store, call, call.values["compartment"])
        key = CompartmentKey(call.tenant.id, team.id)
        days = old = tx.retention.days(key)
        if "days" in call.values:
            days = _read_days(call.values["days"])
        if days and (old is None or days < old):
            insist_on_yes(
                call,
                f"**Keep what is in `{team.name}` for only {counted(days, 'day')}?** Older "
                "messages, memories and files will be deleted for good, from now on.",
            )
        if days != old:
            tx.retention.set(key, days)
            store.audit.record(AuditKind.ADMIN, "retention.set", compartment=team.id, days=days)
        period = f"for {counted(days, 'day')}" if days else "until they are erased"
        return f"`{team.name}` keeps its messages, memories and files {period}."

    return Reply(await call.db.write(work))


def _read_days(typed: str) -> int | None:
    if fold_name(typed) == _FOREVER:
        return None
    match = _DAYS.fullmatch(typed.strip())
    if match is None or not 1 <= int(match[1]) <= _MOST_DAYS:
        raise Refusal(f"`days` is a whole number from 1 to {_MOST_DAYS:,}, or `{_FOREVER}`.")
    return int(match[1])


_RETAIN = CommandSpec(
    "compartment retain",
    "Show or set how long a compartment keeps its messages, memories and files",
    (
        Option("compartment", "Its name", required=True, completes=True),
        Option("days", f"A number of days, or `{_FOREVER}`"),
        CONFIRM,
    ),
    apart=True,
)

COMMANDS = (Command(_RETAIN, confirming(retain, CONFIRMS), Role.TENANT_ADMIN),)
