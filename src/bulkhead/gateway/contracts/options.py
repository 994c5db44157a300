"""Options that several features have: how they are read, and what autocomplete offers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from bulkhead.adapters.commands import Option
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Stores
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.routes.finding import usable_profiles, visible_teams
from bulkhead.gateway.services.routes.place_arguments import WORDS
from bulkhead.routing.bindings import Compartment

T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class CompletingOption(Option):
    suggest: Callable[[TenantStore, Call], Iterable[str]]
    """It must give only what the caller could use."""
    for_members: bool = False
    """Otherwise only admins get suggestions, even in a command that members may run."""
    completes: bool = True


PLACE = CompletingOption(
    "place",
    "`here` (the default), a #channel, `channel`, `category`, `space` or `dms`",
    suggest=lambda store, call: WORDS,
    for_members=True,
)


def profile_names(store: TenantStore, call: Call) -> list[str]:
    return [profile.name for profile in usable_profiles(store, call.confined_to)]


def template_names(store: TenantStore, call: Call) -> list[str]:
    return [] if call.confined_to else list(store.templates.all())


def team_names(store: TenantStore, call: Call) -> list[str]:
    return [team.name for team in visible_teams(store, call.confined_to)]


TEAM = CompletingOption("compartment", "A team's compartment", required=True, suggest=team_names)
NONE = "none"
"""What is typed to clear a setting, since an empty option counts as left out."""


async def edit_team(call: Call, work: Callable[[Stores, Compartment], T]) -> T:
    """In the compartment that the `TEAM` option names."""
    name = call.values["compartment"]
    missing = f"There is no compartment {code(clip(name, 60))}. `compartment list` shows them."
    return await call.in_team(name, work, missing=missing)


def read_id(call: Call) -> str:
    """Empty, and so nothing's id, if what was typed cannot be one."""
    typed = unquoted(call.values["id"].replace("#", "")).casefold()
    return typed if typed.isalnum() else ""


def whole_number(call: Call, option: str) -> int:
    typed = call.values[option].replace(",", "").removeprefix("v")
    if not (typed.isdecimal() and len(typed) < 10):
        raise Refusal(f"`{option}` takes a whole number.")
    return int(typed)
