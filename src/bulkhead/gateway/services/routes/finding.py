"""Finds a compartment or a profile by name. What the caller may not see is as good as missing."""

import zlib

from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip, did_you_mean, one_of
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.queries.templates import Fields
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.resolution.names import fold_name, with_suffix
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Space

_PROFILES_LISTED = 12


def find_compartment(store: TenantStore, typed: str) -> Compartment:
    if compartment := store.compartments.team_named(fold_name(typed)):
        return compartment
    check_not_renamed(store, fold_name(typed), None)
    hint = did_you_mean(typed, [team.name for team in store.compartments.teams()])
    raise Refusal(f"There is no compartment {code(clip(typed, 60))}.{hint}")


def team_meant(store: TenantStore, id_or_name: str) -> Compartment | None:
    """A page gives the id, which outlasts a rename."""
    found = store.compartments.get(CompartmentId(id_or_name))
    if found and not found.owner:
        return found
    return store.compartments.team_named(fold_name(id_or_name))


def find_template(store: TenantStore, typed: str) -> Fields:
    if (fields := store.templates.named(fold_name(typed))) is not None:
        return fields
    hint = did_you_mean(typed, store.templates.all()) or " `template set NAME` makes one."
    raise Refusal(f"There is no template {code(clip(typed, 60))}.{hint}")


def local_name(name: str, confined_to: Space | None) -> str:
    """A space admin's names get a suffix, so that a clash cannot reveal another space's."""
    if confined_to is None:
        return name
    return with_suffix(name, f"{zlib.crc32(str(confined_to).encode()):08x}"[:4])


def visible_team(store: TenantStore, name: str, confined_to: Space | None) -> Compartment | None:
    for candidate in (name, local_name(name, confined_to)):
        found = store.compartments.team_named(candidate)
        if found and confined_to in (None, found.made_in):
            return found
    return None


def check_not_renamed(store: TenantStore, name: str, confined_to: Space | None) -> None:
    """An old name may mean that compartment or a new client, and a wrong guess mixes the two."""
    for candidate in (name, local_name(name, confined_to)):
        if last := store.names.last_called(candidate):
            found = store.compartments.by_id([last])[last]
            if confined_to in (None, found.made_in):
                raise Refusal(
                    f"Compartment `{name}` was renamed `{found.name}`. Use that name, "
                    f"or start another with `compartment create {name}`."
                )


def usable_profiles(store: TenantStore, confined_to: Space | None) -> list[Profile]:
    return [p for p in store.profiles.all() if confined_to is None or confined_to in p.offered_to]


def find_profile(store: TenantStore, typed: str, confined_to: Space | None = None) -> Profile:
    profile = store.profiles.named(fold_name(typed))
    if profile and (confined_to is None or confined_to in profile.offered_to):
        return profile
    usable = usable_profiles(store, confined_to)
    hint = did_you_mean(typed, [profile.name for profile in usable])
    hint = hint or f" {profile_choices(usable, confined_to)}"
    raise Refusal(f"There is no profile {code(clip(typed, 60))}.{hint}")


def how_to_get_a_profile(confined_to: Space | None) -> str:
    if confined_to is None:
        return "There is no profile yet. Make one with `profile create NAME`."
    return (
        "No profile is offered to this space yet. "
        f"A tenant admin can run `profile edit NAME offer={confined_to}`."
    )


def profile_choices(profiles: list[Profile], confined_to: Space | None) -> str:
    if not profiles:
        return how_to_get_a_profile(confined_to)
    if len(profiles) > _PROFILES_LISTED:
        return "`profile list` shows them."
    return f"Choose {one_of(profile.name for profile in profiles)}."


def visible_teams(store: TenantStore, confined_to: Space | None) -> list[Compartment]:
    return [team for team in store.compartments.teams() if confined_to in (None, team.made_in)]
