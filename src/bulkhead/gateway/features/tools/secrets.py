"""`secret set`, `list` and `remove`. A value comes by form alone, and no reply repeats it."""

import structlog

from bulkhead.adapters.commands import (
    MAX_ACTION_LENGTH,
    Button,
    CommandSpec,
    Field,
    Form,
    Option,
    Reply,
    Via,
)
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.scopes import check_looks_after
from bulkhead.gateway.services.resolution.words import compartment_name
from bulkhead.gateway.services.secrets.keyring import KeyProblem
from bulkhead.gateway.services.secrets.vault import clean_secret_name
from bulkhead.routing.scope import Scope

log = structlog.get_logger()

_MANAGE = "manage secrets"


async def ask_for_value(call: Call) -> Reply:
    name = clean_secret_name(call.values["name"]) if "name" in call.values else ""

    def work(stores: Stores, scope: Scope) -> Reply:
        check_looks_after(call, scope, _MANAGE)
        fields = (Field("name", "Name", name), Field("value", "Value"))
        form = Form("Set a secret", f"secret keep {scope.compartment.id}", fields)
        again = f"secret set {name}"
        button = Button("Enter it", again if len(again) <= MAX_ACTION_LENGTH else "secret set")
        return Reply("A secret’s value goes into a form, never into a message.", (button,), form)

    return await call.in_scope(work)


async def keep(call: Call) -> Reply:
    if call.here.via is not Via.FORM:
        raise Refusal("I take a secret only from the form of `secret set`. Replace that value.")
    name = clean_secret_name(call.values.get("name", ""))

    def work(stores: Stores, scope: Scope) -> Scope:
        check_looks_after(call, scope, _MANAGE)
        if scope.compartment.id != call.values["compartment"]:
            raise Refusal("This place has had another compartment since, so I have not kept it.")
        call.services.vault(stores.compartment).set(
            name, call.values.get("value", ""), by=call.author
        )
        return scope

    try:
        scope = await call.in_scope(work)
    except KeyProblem as problem:
        log.error("secret not kept", reason=str(problem))
        raise Refusal("I cannot use my keys. Whoever runs me will find why in the log.") from None
    await _withdraw_old(call, scope)
    return Reply(f"Kept `{name}`, encrypted, for {compartment_name(scope.compartment)} alone.")


async def list_all(call: Call) -> Reply:
    def read(stores: Stores, scope: Scope) -> Reply:
        check_looks_after(call, scope, _MANAGE)
        lines = [
            f"- `{secret.name}`, set by `{secret.set_by}` on {secret.set_at:%Y-%m-%d}"
            for secret in call.services.vault(stores.compartment).listed()
        ]
        return Reply("\n".join(lines) or "There are no secrets here. `secret set NAME` adds one.")

    return await call.in_scope(read)


async def remove(call: Call) -> Reply:
    name = clean_secret_name(call.values["name"])

    def work(stores: Stores, scope: Scope) -> Scope:
        check_looks_after(call, scope, _MANAGE)
        if not stores.compartment.secrets.remove(name):
            raise Refusal("There is no such secret here. `secret list` shows their names.")
        return scope

    await _withdraw_old(call, await call.in_scope(work))
    return Reply(f"Removed `{name}`.")


async def _withdraw_old(call: Call, scope: Scope) -> None:
    call.services.drop_connections(scope)
    await call.services.scrub()


# Each name takes the rest of the line, so that the parser never quotes a value typed after it.
_NEW_NAME = Option("name", "Its name, such as `TRACKER_TOKEN`. Never its value", takes_rest=True)
_NAME = Option("name", "Its name", required=True, takes_rest=True)
_FROM_THE_FORM = (
    Option("compartment", "The one that the form was opened for", required=True),
    Option("name", "Its name"),
    Option("value", "Its value", takes_rest=True),
)

COMMANDS = (
    Command(CommandSpec("secret set", "Enter a secret, in a form", (_NEW_NAME,)), ask_for_value),
    Command(CommandSpec("secret keep", "Keep a secret", _FROM_THE_FORM, listed=False), keep),
    Command(CommandSpec("secret list", "List the names of the secrets here"), list_all),
    Command(CommandSpec("secret remove", "Remove a secret", (_NAME,)), remove),
)
