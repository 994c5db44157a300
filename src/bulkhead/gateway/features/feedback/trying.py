"""`feedback try`: the saved questions, answered before and after a change of a profile."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command, Stores
from bulkhead.gateway.contracts.confirming import yes_button
from bulkhead.gateway.contracts.context import Proposed
from bulkhead.gateway.contracts.model_names import read_model
from bulkhead.gateway.contracts.options import CompletingOption, profile_names
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.feedback.queries import SavedQuestions
from bulkhead.gateway.services.routes.finding import find_profile
from bulkhead.gateway.services.routes.inbound import assistants_at, inbound_routes_of_each
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.places import Place
from bulkhead.routing.roles import Role
from bulkhead.routing.scope import Scope

_MOST_ASKED = 10
_ANSWER_SHOWN = 450
_GO_LIVE = "feedback apply"


@dataclass(frozen=True, slots=True)
class _Question:
    team: Compartment
    text: str


async def try_change(call: Call) -> Reply:
    if call.confirmed:
        return await call.edit(lambda change: _go_live(change, call))
    old = await call.read(lambda store: find_profile(store, call.values["profile"]))
    new = _changed(call, old)
    questions = await _questions(call, old)
    if not questions:
        raise Refusal(
            f"Nowhere that `{old.name}` serves has a test question that can be read from here. "
            "Save one from a poor answer, with `feedback review` or on a Feedback tab."
        )
    asked = questions[:_MOST_ASKED]
    parts = await asyncio.gather(*(_compare(call, each, old, new) for each in asked))
    if rest := len(questions) - len(asked):
        parts.append(f"I did not ask {counted(rest, 'other question')}.")
    parts.append(f"Nothing has changed yet. Going live changes `{old.name}` wherever it is bound.")
    token = await call.keep_question(_version(old))
    return Reply("\n\n".join(parts), (Button("Go live", f"{_GO_LIVE} {token}", primary=True),))


def _go_live(change: Change, call: Call) -> Reply:
    old = find_profile(change.store, call.values["profile"])
    if call.confirmed != _version(old):
        raise Refusal(f"`{old.name}` has changed since that trial. Try your change again.")
    saved = change.store.profiles.save(_changed(call, old), by=call.author)
    return Reply(f"Profile `{old.name}` is now at version {saved.version}, wherever it is bound.")


def _version(profile: Profile) -> str:
    return f"{profile.id} at version {profile.version}"


def _changed(call: Call, old: Profile) -> Profile:
    if old.team:
        raise Refusal(f"`{old.name}` is a team. Try a change of one of its members.")
    new = replace(old, persona=call.values.get("persona", old.persona))
    if len(new.persona) > limits.PERSONA_CHARACTERS:
        raise Refusal(f"A persona may have {limits.PERSONA_CHARACTERS:,} characters at most.")
    if model := call.values.get("model"):
        new = replace(new, model=read_model(call, model))
    if new == old:
        raise Refusal("Give another `persona` or `model` to try.")
    return new


async def _questions(call: Call, profile: Profile) -> list[_Question]:
    """This place's come first, and are the only private ones."""
    teams = await call.read(lambda store: _served_by(store, profile))

    def saved(stores: Stores, team: Compartment, inside: Collection[Place] = ()) -> list[_Question]:
        texts = SavedQuestions(stores.compartment).readable(inside).values()
        return [_Question(team, text) for text in texts]

    def here(stores: Stores, scope: Scope) -> list[_Question]:
        is_served = any(team.id == scope.compartment.id for team in teams)
        return saved(stores, scope.compartment, scope.inside) if is_served else []

    found: list[_Question] = []
    if call.chat:
        with suppress(Refusal):  # Nothing is served here.
            found += await call.in_scope(here)
    for team in teams:
        with suppress(Refusal):  # It is suspended.
            found += await call.in_team(team.id, saved, missing="")
    return list({(each.team.id, each.text): each for each in found}.values())


def _served_by(store: TenantStore, profile: Profile) -> list[Compartment]:
    teams = store.compartments.teams()
    routes = inbound_routes_of_each(store, [team.id for team in teams])
    return [
        team
        for team in teams
        if any(each.id == profile.id for each in assistants_at(store, routes[team.id]))
    ]


async def _compare(call: Call, question: _Question, old: Profile, new: Profile) -> str:
    before, after = await asyncio.gather(_answer(call, question, old), _answer(call, question, new))
    heading = f"**`{question.team.name}`:** {escape(clip(question.text, 200))}"
    return f"{heading}\n- Before: {before}\n- After: {after}"


async def _answer(call: Call, question: _Question, profile: Profile) -> str:
    answer = await call.services.try_question(question.team, profile, Proposed(), question.text)
    if answer is None:
        return "*no answer. Its model is not set up or failed, or its budget is spent*"
    return escape(clip(answer, _ANSWER_SHOWN))


_SPEC = CommandSpec(
    "feedback try",
    "Try a profile’s change against the test questions",
    (
        CompletingOption("profile", "The profile", required=True, suggest=profile_names),
        Option("model", "A model that the operator has listed, or `default`"),
        Option("persona", "The persona that you propose", takes_rest=True),
    ),
)

COMMANDS = (
    Command(_SPEC, try_change, Role.TENANT_ADMIN, chat_only=True),
    yes_button(_GO_LIVE, Role.TENANT_ADMIN),
)
