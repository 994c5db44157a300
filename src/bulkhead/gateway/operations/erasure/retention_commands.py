"""`compartment retain` and `retain`."""

import re

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.contracts.confirming import (
    CONFIRM,
    confirming,
    insist_on_yes,
)
from bulkhead.gateway.contracts.options import CompletingOption, team_names
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, in_scope
from bulkhead.gateway.operations.erasure.commands import ACCOUNT, CONFIRMS
from bulkhead.gateway.operations.erasure.retention import MOST_DAYS, RetentionPeriods
from bulkhead.gateway.operations.lifecycle.targets import find_compartment, find_person
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.roles import Role
from bulkhead.routing.scope import Scope

_DAYS = re.compile(r"(\d{1,9}) ?(?:d|days?)?", re.IGNORECASE)
_FOREVER = "forever"


async def retain(call: UnscopedCall) -> Reply:
    def work(tx: Transaction) -> str:
        store = tx.tenant(call.tenant.id)
        if ("compartment" in call.values) == ("person" in call.values):
            raise Refusal("Name a `compartment` or a `person`.")
        typed = call.values.get("person") or call.values.get("compartment", "")
        # Typed bare, a person arrives as the first option.
        if "compartment" in call.values and not ACCOUNT.match(typed):
            team = find_compartment(store, call, typed)
            return _show_or_set(tx, call, team, f"`{team.name}`")
        account = find_person(store, call, typed)
        own = store.compartments.personal(store.links.of(account.person).keeper)
        if own is None:
            raise Refusal(f"`{account}` has no compartment of their own.")
        return _show_or_set(tx, call, own, f"the compartment of `{account}`")

    return Reply(await call.db.write(work))


async def retain_own(call: UnscopedCall) -> Reply:
    def work(tx: Transaction, scope: Scope) -> Reply:
        if scope.compartment.owner is None:
            raise Refusal(
                "For your own compartment, run `retain` in your DM with me. "
                "For a team's, a tenant admin can run `compartment retain`."
            )
        return Reply(_show_or_set(tx, call, scope.compartment, "your compartment"))

    return await in_scope(call, work)


def _show_or_set(tx: Transaction, call: UnscopedCall, compartment: Compartment, name: str) -> str:
    key = CompartmentKey(call.tenant.id, compartment.id)
    days = old = RetentionPeriods(tx).days(key)
    if "days" in call.values:
        days = _read_days(call.values["days"])
    if days and (old is None or days < old):
        insist_on_yes(
            call,
            f"**Keep what is in {name} for only {counted(days, 'day')}?** Older "
            "messages, memories and files will be deleted for good, from now on.",
        )
    if days != old:
        RetentionPeriods(tx).set(key, days)
        audit = tx.tenant(key.tenant).audit
        audit.record(AuditKind.ADMIN, "retention.set", compartment=key.id, days=days)
    period = f"for {counted(days, 'day')}" if days else "until they are erased"
    return f"{name[0].upper()}{name[1:]} keeps its messages, memories and files {period}."


def _read_days(typed: str) -> int | None:
    if fold_name(typed) == _FOREVER:
        return None
    match = _DAYS.fullmatch(typed.strip())
    if match is None or not 1 <= int(match[1]) <= MOST_DAYS:
        raise Refusal(f"`days` is a whole number from 1 to {MOST_DAYS:,}, or `{_FOREVER}`.")
    return int(match[1])


_PERIOD = Option("days", f"A number of days, or `{_FOREVER}`")
_RETAIN = CommandSpec(
    "compartment retain",
    "Show or set how long a compartment keeps its messages, memories and files",
    (
        CompletingOption("compartment", "A team's, by its name", suggest=team_names),
        _PERIOD,
        CONFIRM,
        Option("person", "For a personal one, a mention or an account"),
    ),
)
_RETAIN_OWN = CommandSpec(
    "retain",
    "In your DM, show or set how long your own compartment keeps things",
    (_PERIOD, CONFIRM),
)

COMMANDS = (
    Command(_RETAIN, confirming(retain, CONFIRMS), Role.TENANT_ADMIN),
    Command(_RETAIN_OWN, confirming(retain_own, CONFIRMS), chat_only=True),
)
