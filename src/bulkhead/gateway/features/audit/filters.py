"""Reads the filters that the `audit` command and its page share."""

import re
from collections.abc import Mapping

from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.queries.audit import OPERATOR, SYSTEM, AuditFilter, AuditKind
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.audit.reading import read_moment
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.finding import visible_team
from bulkhead.routing.ids import CompartmentId, UserId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import account

REFUSALS = "refusals"
_PERSON = re.compile(r"<@(\w{1,64})>|(\w{1,64})", re.ASCII)


def filter_of(
    store: TenantStore,
    confined_to: Space | None,
    typed: Mapping[str, str],
    chat: Space | None = None,
) -> AuditFilter:
    """All but the place. In `chat` a person may be given by a mention. Raises `Refusal`."""
    values = {name: unquoted(text) for name, text in typed.items()}
    kind = values.get("kind")
    moments = {
        name: read_moment(name, values[name]) for name in ("since", "until") if name in values
    }
    return AuditFilter(
        kind=AuditKind(kind) if kind and kind != REFUSALS else None,
        refusals=kind == REFUSALS,
        actor=_actor(values["person"], chat) if "person" in values else None,
        compartment=_compartment(store, confined_to, values.get("compartment")),
        trace=values.get("trace", "").casefold(),
        since=moments.get("since"),
        until=moments.get("until"),
    )


def _actor(typed: str, chat: Space | None) -> str:
    if typed.casefold() in (OPERATOR, SYSTEM):
        return typed.casefold()
    if chat and (person := _PERSON.fullmatch(typed)):
        return account(chat, UserId(person[1] or person[2]))
    if re.fullmatch(r"\w+:[\w-]+/\w+", typed, re.ASCII):
        return typed
    raise Refusal("`person` takes an account such as `slack:T0001/U0001` or, in chat, a mention.")


def _compartment(
    store: TenantStore, confined_to: Space | None, typed: str | None
) -> CompartmentId | None:
    if not typed:
        return None
    name = fold_name(typed)
    if team := visible_team(store, name, confined_to) or store.compartments.team_named(name):
        return team.id
    if confined_to is None and not re.fullmatch("[0-9a-f]{16}", name):
        raise Refusal(
            f"There is no compartment {code(clip(name, 60))}. For an erased one, give its id."
        )
    # To anybody else, one that is missing looks like one that is hidden.
    return CompartmentId(name)
