"""`memory review`, and what the Save and Dismiss buttons do."""

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply, Via
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.options import read_id
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.memory import suggesting
from bulkhead.gateway.features.memory.options import OVERTAKEN
from bulkhead.gateway.features.memory.reviewers import GONE, Reviewer, as_reviewer, check_may_decide
from bulkhead.gateway.features.memory.suggestion_queries import Suggestion, Suggestions
from bulkhead.gateway.features.memory.words import offer
from bulkhead.routing.scope import Scope

_OTHERS_SHOWN = 10


async def review(call: Call) -> Reply:
    def read(stores: Stores, scope: Scope) -> Reply:
        store = stores.compartment
        check_may_decide(store, scope)
        waiting = Suggestions(store).waiting(scope.inside)
        if not waiting:
            return Reply("No suggestion is waiting here.")
        shown = _find(store, scope, call) if "id" in call.values else waiting[0]
        position = waiting.index(shown)
        others = waiting[position + 1 :] + waiting[:position]
        text, buttons = offer(stores.tenant, store, scope, shown)
        if not others:
            return Reply(text, buttons)
        lines = [f"- {s.kind}: {escape(clip(s.text, 100))}" for s in others[:_OTHERS_SHOWN]]
        text += f"\n\n**{len(others)} more waiting.** Skip shows the next.\n" + "\n".join(lines)
        return Reply(text, (*buttons, Button("Skip", f"memory review {others[0].id}")))

    return await call.in_scope(read)


async def save(call: Call) -> Reply:
    if call.chat and call.chat.via is not Via.BUTTON:
        return await review(call)  # Nobody saves a text that they have not been shown.

    def work(store: CompartmentStore, reviewer: Reviewer) -> tuple[Reply, CompartmentKey]:
        suggestion = _take(store, reviewer, call)
        try:
            memory = suggesting.save(store, reviewer, suggestion, reviewer.name)
        except suggesting.Overtaken:
            raise Refusal(OVERTAKEN) from None
        done = "Forgotten."
        if memory:
            done = f"Saved as `{memory.id}`. Who reads it: {reviewer.readers(memory.private_to)}."
        return _decided(store, reviewer, done), reviewer.compartment

    reply, compartment = await as_reviewer(call, work)
    call.services.embed_soon(compartment)
    await call.services.scrub()
    return reply


async def dismiss(call: Call) -> Reply:
    def work(store: CompartmentStore, reviewer: Reviewer) -> Reply:
        Suggestions(store).note_dismissal(_take(store, reviewer, call))
        return _decided(store, reviewer, "Dismissed. I will not offer that again.")

    reply = await as_reviewer(call, work)
    await call.services.scrub()
    return reply


def _find(store: CompartmentStore, seen_from: suggesting.Standpoint, call: Call) -> Suggestion:
    suggestion = Suggestions(store).get(seen_from.inside, read_id(call))
    if suggestion is None:
        raise Refusal(GONE)
    return suggestion


def _take(store: CompartmentStore, reviewer: Reviewer, call: Call) -> Suggestion:
    suggestion = _find(store, reviewer, call)
    if not Suggestions(store).take(suggestion.id):
        raise Refusal(GONE)
    return suggestion


def _decided(store: CompartmentStore, reviewer: Reviewer, text: str) -> Reply:
    if waiting := Suggestions(store).waiting(reviewer.inside):
        text += f" Still to review: {counted(len(waiting), 'suggestion')}."
    return Reply(text, (Button("Review", "memory review"),) if waiting else (), spends_buttons=True)


_ANY = Option("id", "A suggestion to start from")
_WHICH = (
    Option("id", "The suggestion", required=True),
    Option("compartment", "In the console, whose it is. In chat, the place says"),
)

COMMANDS = (
    Command(CommandSpec("memory review", "Decide what was suggested for memory", (_ANY,)), review),
    Command(CommandSpec("memory save", "Save a suggestion", _WHICH, listed=False), save),
    Command(CommandSpec("memory dismiss", "Dismiss a suggestion", _WHICH, listed=False), dismiss),
)
