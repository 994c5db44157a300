"""What a compartment's tools still need, and the console's form for a missing secret."""

from dataclasses import dataclass

import structlog

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.options import TEAM, edit_team
from bulkhead.gateway.contracts.pages import Form, OpenCompartment, View, overview_panel
from bulkhead.gateway.features.tools.openings import servers_of
from bulkhead.gateway.services.secrets.keyring import KeyProblem
from bulkhead.gateway.services.secrets.vault import BadSecret, clean_secret_name
from bulkhead.gateway.services.tool_servers.credentials import lacking, secrets_needed
from bulkhead.routing.bindings import Compartment

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Missing:
    secrets: list[str]
    commands: list[str]
    """Those that supply the rest: variables and sign-ins."""


def missing_in(opened: OpenCompartment) -> Missing:
    has = {secret.name for secret in opened.store.secrets.all()}
    servers = list(servers_of(opened.tenant, opened.assistants))
    needed = {secret for _, server in servers for secret in secrets_needed(server)}
    variables = opened.store.variables.all() if servers else {}
    rest = [each for named in servers for each in lacking(*named, has | needed, variables)]
    return Missing(sorted(needed - has), list(dict.fromkeys(rest)))


async def supply(call: Call) -> Reply:
    if call.console is None:
        raise Refusal("I take a secret only from the form of `secret set`. Replace that value.")
    name = clean_secret_name(call.values["name"])

    def work(stores: Stores, team: Compartment) -> Reply:
        if name not in missing_in(OpenCompartment(team, stores.tenant, stores.compartment)).secrets:
            raise Refusal(f"`{name}` is not missing. To replace it, run `secret set` in chat.")
        call.services.vault(stores.compartment).set(name, call.values["value"], by=call.author)
        return Reply(f"Kept `{name}`, encrypted, for `{team.name}` alone.")

    try:
        return await edit_team(call, work)
    except BadSecret as problem:
        raise Refusal(str(problem)) from None
    except KeyProblem as problem:
        log.error("secret not kept", reason=str(problem))
        raise Refusal("I cannot use my keys. Whoever runs me will find why in the log.") from None


def _card(opened: OpenCompartment) -> View:
    return View("tools/missing_card.html", client=opened.compartment, missing=missing_in(opened))


_OPTIONS = (
    TEAM,
    Option("name", "Its name", required=True),
    Option("value", "Its value", required=True, takes_rest=True),
)
_SUPPLY = CommandSpec("secret supply", "Keep a missing secret", _OPTIONS, listed=False)

COMMANDS = (Command(_SUPPLY, supply),)
FORMS = (Form(_SUPPLY.verb, None, about=["compartment", "name"], secret=["value"]),)
PANEL = overview_panel("overview-right", 5, _card)
