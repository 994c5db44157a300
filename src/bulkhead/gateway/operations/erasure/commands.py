"""`erase` and `reopen`."""

import re
from datetime import timedelta

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.contracts.confirming import (
    confirming,
    insist_on_yes,
    yes_button,
)
from bulkhead.gateway.contracts.options import CompletingOption, team_names
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure import erasing
from bulkhead.gateway.operations.erasure.plan import Leaver, Person
from bulkhead.gateway.operations.erasure.warning import warning
from bulkhead.gateway.operations.lifecycle.targets import find_compartment, find_person, find_tenant
from bulkhead.gateway.services.resolution.links import personal_owner_of
from bulkhead.gateway.services.resolution.standing import check_in_service
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Conversation
from bulkhead.routing.ids import PersonId
from bulkhead.routing.roles import Role

CONFIRMS = "erase-confirm"
_OWN_ERASURES_APART = timedelta(minutes=10)
"""Each goes through all of SQLite's file, and any member can ask for one."""
ACCOUNT = re.compile(r"<@|\w+:\w+/")


async def erase(call: UnscopedCall) -> Reply:
    def agreed(tx: Transaction) -> list[Leaver]:
        leavers: list[Leaver]
        leavers = leavers_named(tx, call) if call.values else [_own_compartment(tx, call)]
        insist_on_yes(call, warning(tx, call, *leavers))
        if not (call.values or tx.notices.take_turn(f"erase/{call.author}", _OWN_ERASURES_APART)):
            raise Refusal("You erased your compartment a moment ago. Try again in ten minutes.")
        return leavers

    done = await erasing.erase(call, *await call.db.write(agreed))
    return Reply(done if call.values else f"{done} To start again, write `!reopen` here.")


def leavers_named(tx: Transaction, call: UnscopedCall) -> list[Leaver]:
    if call.role is not Role.TENANT_ADMIN:
        raise Refusal("Only a tenant admin can erase that. For your own, run `erase` in your DM.")
    if len(call.values) > 1:
        raise Refusal("Name one thing to erase: a compartment, a person or the tenant.")
    ((kind, typed),) = call.values.items()
    if kind == "tenant":
        return [find_tenant(call, typed)]
    # Typed bare, it arrives as the first option. No compartment's name looks like an account.
    if kind == "person" or (call.caller and ACCOUNT.match(typed)):
        return [*_persons(tx, call, typed)]
    return [find_compartment(tx.tenant(call.tenant.id), call, typed)]


def _persons(tx: Transaction, call: UnscopedCall, typed: str) -> list[Person]:
    """A platform gives somebody one id in all its spaces, and each has a record of its own."""
    store = tx.tenant(call.tenant.id)
    accounts = store.links.accounts(find_person(store, call, typed).person)
    ids = {(account.space.platform, account.user) for account in accounts}
    found: dict[frozenset[PersonId], Person] = {}
    # Not by the tenant's spaces: an import brings accounts from spaces that are not enrolled.
    for each in store.names.accounts():
        if (each.space.platform, each.user) in ids:
            found.setdefault(frozenset(store.links.persons(each.person)), Person(each.person))
    return list(found.values())


def _own_compartment(tx: Transaction, call: UnscopedCall) -> Compartment:
    """Not through the resolver: a DM that is closed or paused still has something to erase."""
    chat, store = call.here, tx.tenant(call.tenant.id)
    if chat.location.kind is not Conversation.DM:
        raise Refusal(
            "To erase your own compartment, run `erase` in your DM with me. "
            "A tenant admin can name a `compartment`, a `person` or the `tenant`."
        )
    check_in_service(store, chat.space, chat.speaker.id)
    person = store.people.find(chat.space, chat.speaker.id)
    personal_owner = personal_owner_of(store, person) if person else None
    if personal_owner and personal_owner.keeper_suspended:
        raise Refusal(REFUSALS[Reason.LINK_SUSPENDED])
    if own := personal_owner and store.compartments.personal(personal_owner.keeper):
        return own
    raise Refusal("You have no compartment of your own, so there is nothing to erase.")


async def reopen(call: UnscopedCall) -> Reply:
    def work(tx: Transaction) -> None:
        chat, store = call.here, tx.tenant(call.tenant.id)
        person = store.people.find(chat.space, chat.speaker.id)
        if person is None or not store.closed_dms.has(chat.space, chat.speaker.id):
            raise Refusal("Your own compartment is not closed, so there is nothing to reopen.")
        store.closed_dms.reopen(store.links.accounts(person))
        store.audit.record(AuditKind.ADMIN, "dm.reopen", space=chat.space, personal=True)

    await call.db.write(work)
    return Reply("Your DM with me is open again. Whatever was erased stays erased.")


_ERASE = CommandSpec(
    "erase",
    "In your DM, erase your own compartment for good. A tenant admin can name something else",
    (
        CompletingOption("compartment", "A team's compartment", suggest=team_names),
        Option("person", "A mention, or an account such as `slack:T0001/U0001`"),
        Option("tenant", "This tenant's name, to erase all of it"),
    ),
)
_REOPEN = CommandSpec("reopen", "Use your DM again after it was closed or erased")

COMMANDS = (
    Command(_ERASE, confirming(erase, CONFIRMS), chat_only=True, while_suspended=True),
    Command(_REOPEN, reopen),
    yes_button(CONFIRMS, while_suspended=True),
)
