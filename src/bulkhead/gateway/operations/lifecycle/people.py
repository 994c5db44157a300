"""`person list`, `show`, `create`, `rename`, `suspend`, `resume` and `offboard`."""

from bulkhead.adapters.commands import Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, editing
from bulkhead.gateway.operations.lifecycle.parties import (
    Party,
    by_subject,
    describe_state,
    of_person,
)
from bulkhead.gateway.operations.lifecycle.targets import find_person, read_account
from bulkhead.gateway.operations.lifecycle.verbs import TO, declare, service_verbs
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.routing.roles import Role
from bulkhead.routing.suspensions import Unit


async def list_all(call: UnscopedCall) -> Reply:
    def read(tx: Transaction) -> list[str]:
        store = tx.tenant(call.tenant.id)
        held, names = by_subject(store.suspensions.all(Unit.ACCOUNT)), store.names.of_people()
        lines = []
        for each in sorted(store.names.accounts(), key=lambda each: str(each) not in held):
            name = f" (`{names[each.person]}`)" if each.person in names else ""
            lines.append(f"- `{each}`{name}: {describe_state(held.get(str(each), ()))}")
        return lines

    if lines := await call.db.read(read):
        return paged(call, "person list", "People, by account:", lines)
    return Reply("Nobody has been served yet.")


def show(tx: Transaction, call: UnscopedCall) -> Reply:
    store, party = tx.tenant(call.tenant.id), _find(tx, call)
    lines = [
        f"- `{each.id}`: {describe_state(store.suspensions.of(each))}" for each in party.subjects
    ]
    return Reply("\n".join([f"{party.title}, by account:\n", *lines]))


def create(tx: Transaction, call: UnscopedCall) -> Reply:
    store = tx.tenant(call.tenant.id)
    space, user = read_account(tx, call, call.values["person"])
    is_known = store.people.find(space, user) is not None
    account = Account(store.people.find_or_create(space, user), space, user)
    if is_known:
        raise Refusal(f"`{account}` is on record already. `person rename` gives them a name.")
    if "name" in call.values:
        _name(store, account, call.values["name"])
    store.audit.record(AuditKind.ADMIN, "person.create", space=space, account=str(account))
    return Reply(f"Added {of_person(store, account)}. Each binding still says who may speak there.")


def rename(tx: Transaction, call: UnscopedCall) -> Reply:
    store = tx.tenant(call.tenant.id)
    account = find_person(store, call, call.values["person"])
    name = _name(store, account, call.values["to"])
    store.audit.record(AuditKind.ADMIN, "person.rename", space=account.space, account=str(account))
    return Reply(
        f"Admins can now call `{account}` `{name}`. Their name on the platform stays as it is."
    )


def _name(store: TenantStore, account: Account, typed: str) -> str:
    name = clean_name(typed)
    if any(n == name and p != account.person for p, n in store.names.of_people().items()):
        raise Refusal(f"Somebody else is called `{name}`.")
    store.names.name_person(account.person, name)
    return name


def _find(tx: Transaction, call: UnscopedCall) -> Party:
    store = tx.tenant(call.tenant.id)
    return of_person(store, find_person(store, call, call.values["person"]))


_ADMIN = Role.TENANT_ADMIN
_WHO = Option("person", "A mention, an account such as `slack:T0001/U0001`, or a name", True)

COMMANDS = (
    declare("person list", "List people, the suspended first", list_all, _ADMIN, PAGE),
    declare("person show", "Show the state of a person's accounts", editing(show), _ADMIN, _WHO),
    declare(
        "person create",
        "Put a person on record before their first message",
        editing(create),
        _ADMIN,
        Option("person", "A mention, or an account such as `slack:T0001/U0001`", required=True),
        Option("name", "What admins call them"),
    ),
    declare("person rename", "Set what admins call a person", editing(rename), _ADMIN, _WHO, TO),
    *service_verbs("person", _find, _ADMIN, _WHO),
)
