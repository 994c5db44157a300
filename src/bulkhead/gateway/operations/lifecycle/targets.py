"""Finds what a command names. What the caller may not see is as good as missing."""

import re
from collections.abc import Iterable

from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip, did_you_mean, one_of
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.finding import check_not_renamed, visible_team, visible_teams
from bulkhead.gateway.services.routes.written_places import check_people
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import MalformedId, UserId, check_ids
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Tenant

_MENTION = re.compile(r"<@(\w{1,64})>", re.ASCII)
_HOW_TO_NAME_A_PERSON = "Mention them, or write their account, as in `slack:T0001/U0001`."


def own_space(call: Call) -> Space | None:
    """The operator has none."""
    return call.caller.space if call.caller else None


def visible_spaces(tx: Transaction, call: Call) -> list[Space]:
    return [each for each in tx.tenants.spaces(call.tenant.id) if call.confined_to in (None, each)]


def find_compartment(store: TenantStore, call: Call, typed: str) -> Compartment:
    """A team's. A personal one goes with its owner."""
    if found := visible_team(store, fold_name(typed), call.confined_to):
        return found
    check_not_renamed(store, fold_name(typed), call.confined_to)
    raise _missing(
        "compartment", typed, [team.name for team in visible_teams(store, call.confined_to)]
    )


def find_space(tx: Transaction, call: Call, typed: str | None) -> Space:
    """By its id or its name. With neither, the caller's own or the tenant's only one."""
    spaces = visible_spaces(tx, call)
    if typed is None:
        if (mine := own_space(call)) or len(spaces) == 1:
            return mine or spaces[0]
        raise Refusal(f"Say which `space`: {one_of(map(str, spaces))}.")
    names = tx.tenant(call.tenant.id).names.of_spaces()
    known = {str(space): space for space in spaces}
    known |= {names[space]: space for space in spaces if space in names}
    for written, space in known.items():
        if fold_name(typed) in (fold_name(written), fold_name(space.id)):
            return space
    raise _missing("space", typed, known)


def find_person(store: TenantStore, call: Call, typed: str) -> Account:
    """A mention cannot be a slip, so it may name someone who has never used the bot."""
    if (mention := _MENTION.fullmatch(typed)) and (space := own_space(call)):
        user = UserId(mention[1])
        return Account(store.people.find_or_create(space, user), space, user)
    wanted, names = fold_name(typed), store.names.of_people()
    accounts = store.names.accounts()
    found = [each for each in accounts if names.get(each.person) == wanted] or [
        each
        for each in accounts
        if wanted.removeprefix("user:") in (fold_name(str(each)), fold_name(each.user))
    ]
    if len(found) > 1:
        raise Refusal(f"Say which: {one_of(map(str, found))}.")
    if not found:
        hint = did_you_mean(typed, names.values()) or f" {_HOW_TO_NAME_A_PERSON}"
        raise Refusal(f"There is no person {code(clip(typed, 60))}.{hint}")
    return found[0]


def read_account(tx: Transaction, call: Call, typed: str) -> tuple[Space, UserId]:
    """One that need not be on record yet."""
    if (mention := _MENTION.fullmatch(typed)) and (space := own_space(call)):
        return space, UserId(mention[1])
    written, _, user = typed.strip("`").partition("/")
    try:
        check_ids(user)
        space = find_space(tx, call, written)
        check_people(space, [user])
    except MalformedId:
        raise Refusal(f"{code(clip(typed, 60))} is no account. {_HOW_TO_NAME_A_PERSON}") from None
    return space, UserId(user)


def find_tenant(call: Call, typed: str | None) -> Tenant:
    """Only ever the caller's own."""
    if typed is not None and fold_name(typed) != call.tenant.name:
        raise Refusal(f"This is tenant `{call.tenant.name}`, not {code(clip(typed, 60))}.")
    return call.tenant


def _missing(noun: str, typed: str, known: Iterable[str]) -> Refusal:
    hint = did_you_mean(typed, known) or f" `{noun} list` shows them."
    return Refusal(f"There is no {noun} {code(clip(typed, 60))}.{hint}")
