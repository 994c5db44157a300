"""`profile create`, `edit`, `show` and `list`."""

import re
from dataclasses import replace
from operator import attrgetter

from bulkhead.adapters.commands import CommandSpec, Field, Form, Option, Reply
from bulkhead.adapters.markdown import code, code_block, escape
from bulkhead.adapters.wording import clip, counted, one_of
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command, editing
from bulkhead.gateway.contracts.model_names import UNSET, listed_models, read_model
from bulkhead.gateway.contracts.options import (
    CompletingOption,
    profile_names,
    whole_number,
)
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.contracts.versions import overtaken
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.resolution.names import clean_name, fold_name
from bulkhead.gateway.services.routes.finding import (
    find_profile,
    how_to_get_a_profile,
    usable_profiles,
)
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import ProfileId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role

_PERSONA_SHOWN = 6_000
_PARTS = {
    "persona": attrgetter("persona"),
    "model": attrgetter("model"),
    "fallback": attrgetter("fallback_model"),
    "offer": attrgetter("offered_to"),
}


def create(change: Change, call: Call) -> Reply:
    name = clean_name(call.values["name"])
    profiles = change.store.profiles
    if profiles.named(name):
        raise Refusal(f"Profile `{name}` exists already. `profile edit {name}` changes it.")
    profile = _changed(change, call, profiles.draft(name))
    if not profile.persona:
        return _ask_for_persona(call, "create", profile)
    profiles.save(profile, by=call.author)
    return Reply(f"Made profile `{name}`. To use it in a channel, run `bind {name}` there.")


def edit(change: Change, call: Call) -> Reply:
    store = change.store
    old = find_profile(store, call.values["name"])
    if old.team and call.values.keys() != {"name", "offer"}:
        raise Refusal(f"`{old.name}` is a team. Edit its members, or it in the tenant file.")
    if call.values.keys() == {"name"}:
        return _ask_for_persona(call, "edit", old)
    return Reply(save_changes(store, call, old, _changed(change, call, old)))


def save_form(change: Change, call: Call) -> Reply:
    store, key = change.store, ProfileId(call.values["id"])
    old = store.profiles.by_id([key]).get(key)
    if old is None or old.team:
        raise Refusal("That form is for no profile here. Run `profile edit NAME` for a new one.")
    if whole_number(call, "version") != old.version:
        raise overtaken(call, "profile", old.name, old.version, old.persona, call.values["persona"])
    return Reply(save_changes(store, call, old, _changed(change, call, old)))


def save_changes(store: TenantStore, call: Call, old: Profile, new: Profile) -> str:
    if new == old:
        return f"Profile `{old.name}` is like that already."
    saved = store.profiles.save(new, by=call.author)
    changed = [name for name, part in _PARTS.items() if part(new) != part(old)]
    return (
        f"I changed the {' and '.join(changed)} of profile `{old.name}`. "
        f"It is now at version {saved.version}, wherever it is bound."
    )


async def show(call: Call) -> Reply:
    profile = await call.read(
        lambda store: find_profile(store, call.values["name"], call.confined_to)
    )
    facts = [f"- Model: {code(profile.model) if profile.model else 'the default'}"]
    if profile.fallback_model:
        facts.append(f"- Fallback: {code(profile.fallback_model)}")
    if profile.agent:
        facts.append("- An agent of the operator’s answers for it")
    if profile.offered_to and call.confined_to is None:
        facts.append(f"- Offered to: {', '.join(sorted(f'`{s}`' for s in profile.offered_to))}")
    if profile.tools:
        rules = [f"`{rule}` {right}" for rule, right in profile.tools.items()]
        facts.append(f"- Tools: {', '.join(rules)}")
    if profile.approvers and call.confined_to is None:
        facts.append(f"- Approvers: {', '.join(map(code, sorted(profile.approvers)))}")
    persona = profile.persona[:_PERSONA_SHOWN] if call.chat else profile.persona
    parts = [f"**Profile `{profile.name}`**, version {profile.version}", "\n".join(facts)]
    parts.append(code_block(persona))
    if rest := len(profile.persona) - len(persona):
        parts.append(f"And {counted(rest, 'character')} more, which the shell's command shows.")
    return Reply("\n\n".join(parts))


async def list_all(call: Call) -> Reply:
    profiles = await call.read(lambda store: usable_profiles(store, call.confined_to))
    if not profiles:
        return Reply(how_to_get_a_profile(call.confined_to))
    lines = [f"- `{profile.name}`: {escape(clip(profile.persona, 80))}" for profile in profiles]
    return paged(call, "profile list", f"**{counted(len(lines), 'profile')}**", lines)


def _changed(change: Change, call: Call, profile: Profile) -> Profile:
    values = call.values
    persona = values.get("persona", profile.persona)
    if len(persona) > limits.PERSONA_CHARACTERS:
        raise Refusal(f"A persona may have {limits.PERSONA_CHARACTERS:,} characters at most.")
    return replace(
        profile,
        persona=persona,
        model=read_model(call, values["model"]) if "model" in values else profile.model,
        fallback_model=(
            read_model(call, values["fallback"]) if "fallback" in values else profile.fallback_model
        ),
        offered_to=_offered(change, call, profile) if "offer" in values else profile.offered_to,
    )


def _offered(change: Change, call: Call, profile: Profile) -> frozenset[Space]:
    typed = call.values["offer"]
    if typed.startswith("+"):
        return profile.offered_to | _spaces(change, call, typed[1:])
    if typed.startswith("-"):
        return profile.offered_to - _spaces(change, call, typed[1:])
    return _spaces(change, call, typed)


def _spaces(change: Change, call: Call, typed: str) -> frozenset[Space]:
    if fold_name(typed) in UNSET:
        return frozenset()
    spaces = {str(space).casefold(): space for space in change.spaces()}
    words = re.findall(r"[^\s,]+", typed.casefold())
    if not (words and set(words) <= spaces.keys()):
        choices = one_of([*map(str, spaces.values()), "none"])
        raise Refusal(f"`offer` takes {choices}, with commas between several.")
    return frozenset(spaces[word] for word in words)


def _ask_for_persona(call: Call, verb: str, profile: Profile) -> Reply:
    action = f"profile {verb} {profile.name}"
    if call.caller is None:
        raise Refusal(f'Give the persona too, as in `{action} --persona "You help with…"`.')
    # A form's action is short, so the options given so far travel as fields.
    given = [
        Field(name, name.title(), value) for name, value in call.values.items() if name != "name"
    ]
    saving = f"{_SAVE.verb} {profile.id} version={profile.version}" if profile.version else action
    form = Form("Profile", saving, (Field("persona", "Persona", profile.persona), *given))
    return Reply(f"Write the persona after the name, as in `{action} You help with…`.", form=form)


_SETTINGS = (
    CompletingOption(
        "model",
        "A model that the operator has listed, or `default`",
        suggest=lambda store, call: [*listed_models(call), "default"],
    ),
    CompletingOption(
        "fallback",
        "The model to try when the first fails, or `none`",
        suggest=lambda store, call: [*listed_models(call), "none"],
    ),
    Option("offer", "Spaces whose admins may bind it, `+SPACE`, `-SPACE` or `none`"),
    Option("persona", "How it behaves. Leave it out to get a form", takes_rest=True),
)
_NEW_NAME = Option("name", "What to call it", required=True)
NAME = CompletingOption("name", "The profile", required=True, suggest=profile_names)
# By id, since a form's action has no room for both a long name and a version.
_SAVE = CommandSpec(
    "profile save",
    "Save a persona's form",
    (
        Option("id", "The profile", required=True),
        Option("version", "The version that the form showed", required=True),
        Option("persona", "How it behaves", required=True, takes_rest=True),
    ),
    listed=False,
)

COMMANDS = (
    Command(
        CommandSpec("profile create", "Make a profile", (_NEW_NAME, *_SETTINGS)),
        editing(create),
        Role.TENANT_ADMIN,
    ),
    Command(
        CommandSpec("profile edit", "Change a profile", (NAME, *_SETTINGS)),
        editing(edit),
        Role.TENANT_ADMIN,
    ),
    Command(_SAVE, editing(save_form), Role.TENANT_ADMIN),
    Command(CommandSpec("profile show", "Show a profile", (NAME,)), show, Role.SPACE_ADMIN),
    Command(CommandSpec("profile list", "List the profiles", (PAGE,)), list_all, Role.SPACE_ADMIN),
)
