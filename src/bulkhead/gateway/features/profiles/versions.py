"""`profile history` and `revert`."""

from dataclasses import replace

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code, escape
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command, editing, reading
from bulkhead.gateway.contracts.model_names import listed_models
from bulkhead.gateway.contracts.options import (
    whole_number,
)
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.queries.profiles import ProfileVersion
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.profiles.commands import NAME, save_changes
from bulkhead.gateway.services.routes.finding import find_profile
from bulkhead.routing.roles import Role

_VERSIONS_LISTED = 200


def history(store: TenantStore, call: Call) -> Reply:
    profile = find_profile(store, call.values["name"])
    versions = store.profiles.history(profile.id, through=profile.version, limit=_VERSIONS_LISTED)
    heading = f"**Profile `{profile.name}`**. `profile revert {profile.name} N` goes back to one"
    return paged(call, f"profile history {profile.name}", heading, list(map(_line, versions)))


def revert(change: Change, call: Call) -> Reply:
    """Rights stay as they are: going back must not return a tool that the operator took away."""
    store = change.store
    old, number = find_profile(store, call.values["name"]), whole_number(call, "version")
    if old.team:
        raise Refusal(f"`{old.name}` is a team. Change it in the tenant file.")
    if not 1 <= number <= old.version:
        raise Refusal(f"Profile `{old.name}` has the versions 1 to {old.version}.")
    then = store.profiles.as_of(old.id, number)
    wanted = {then.model, then.fallback_model} - {old.model, old.fallback_model}
    unlisted = {name for name in wanted if name and call.caller and name not in listed_models(call)}
    new = replace(
        old,
        persona=then.persona,
        model=old.model if then.model in unlisted else then.model,
        fallback_model=(
            old.fallback_model if then.fallback_model in unlisted else then.fallback_model
        ),
    )
    notes = [f"The operator has not listed {code(m)}, so it is not back." for m in sorted(unlisted)]
    return Reply(" ".join([save_changes(store, call, old, new), *notes]))


def _line(version: ProfileVersion) -> str:
    profile = version.profile
    return (
        f"- version {profile.version} of {version.made_at:%Y-%m-%d %H:%M} UTC, "
        f"by `{version.made_by}`, on {code(profile.model or 'default')}: "
        + escape(clip(profile.persona, 120))
    )


_TARGET = Option("version", "Its number", required=True, takes_rest=True)

COMMANDS = (
    Command(
        CommandSpec("profile history", "List a profile’s versions", (NAME, PAGE)),
        reading(history),
        Role.TENANT_ADMIN,
    ),
    Command(
        CommandSpec("profile revert", "Restore a version’s persona and models", (NAME, _TARGET)),
        editing(revert),
        Role.TENANT_ADMIN,
    ),
)
