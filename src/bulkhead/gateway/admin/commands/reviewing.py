"""`memory review`, and what the Save and Dismiss buttons do."""

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply, Via
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.admin.call import Call, Command, Refusal
from bulkhead.gateway.admin.commands.memory_options import OVERTAKEN, read_id
from bulkhead.gateway.admin.scopes import in_scope
from bulkhead.gateway.memory import suggesting
from bulkhead.gateway.memory.words import offer, readers_of
from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.gateway.store.suggestions import Suggestion
from bulkhead.gateway.store.transaction import CompartmentStore, Transaction
from bulkhead.routing.scope import Scope

_OTHERS_SHOWN = 10
_GONE = "That suggestion is not waiting here. Somebody may have decided it already."


async def review(call: Call) -> Reply:
    def read(tx: Transaction, scope: Scope) -> Reply:
        store = tx.scoped(scope)
        _check_may_decide(store, scope)
        waiting = store.suggestions.waiting(scope.inside)
        if not waiting:
            return Reply("No suggestion is waiting here.")
        shown = _find(store, scope, call) if "id" in call.values else waiting[0]
        position = waiting.index(shown)
        others = waiting[position + 1 :] + waiting[:position]
        text, buttons = offer(tx, scope, shown)
        if not others:
            return Reply(text, buttons)
        lines = [f"- {s.kind}: {escape(clip(s.text, 100))}" for s in others[:_OTHERS_SHOWN]]
        text += f"\n\n**{len(others)} more waiting.** Skip shows the next.\n" + "\n".join(lines)
        return Reply(text, (*buttons, Button("Skip", f"memory review {others[0].id}")))

    return await in_scope(call, read)


async def save(call: Call) -> Reply:
    if call.here.via is not Via.BUTTON:
        return await review(call)  # Nobody saves a text that they have not been shown.

    def work(tx: Transaction, scope: Scope) -> tuple[Reply, Scope]:
        store = tx.scoped(scope)
        suggestion = _take(store, scope, call)
        try:
            memory = suggesting.save(store, scope, suggestion, call.here.speaker.name)
        except suggesting.Overtaken:
            raise Refusal(OVERTAKEN) from None
        if memory is None:
            return _decided(store, scope, "Forgotten."), scope
        done = f"Saved as `{memory.id}`. Who reads it: {readers_of(tx, scope, memory.private_to)}."
        return _decided(store, scope, done), scope

    reply, scope = await in_scope(call, work)
    call.here.runtime.embed_soon(CompartmentKey.of(scope))
    await call.db.scrub()
    return reply


async def dismiss(call: Call) -> Reply:
    def work(tx: Transaction, scope: Scope) -> Reply:
        store = tx.scoped(scope)
        store.suggestions.note_dismissal(_take(store, scope, call))
        return _decided(store, scope, "Dismissed. I will not offer that again.")

    reply = await in_scope(call, work)
    await call.db.scrub()
    return reply


def _check_may_decide(store: CompartmentStore, scope: Scope) -> None:
    if not suggesting.may_decide(store, scope):
        raise Refusal("Only staff can see and decide suggestions here.")


def _find(store: CompartmentStore, scope: Scope, call: Call) -> Suggestion:
    suggestion = store.suggestions.get(scope.inside, read_id(call))
    if suggestion is None:
        raise Refusal(_GONE)
    return suggestion


def _take(store: CompartmentStore, scope: Scope, call: Call) -> Suggestion:
    _check_may_decide(store, scope)
    suggestion = _find(store, scope, call)
    if not store.suggestions.take(suggestion.id):
        raise Refusal(_GONE)
    return suggestion


def _decided(store: CompartmentStore, scope: Scope, text: str) -> Reply:
    if waiting := store.suggestions.waiting(scope.inside):
        text += f" Still to review: {counted(len(waiting), 'suggestion')}."
    return Reply(text, (Button("Review", "memory review"),) if waiting else (), spends_buttons=True)


_ANY = Option("id", "A suggestion to start from")
_ID = Option("id", "The suggestion", required=True)

COMMANDS = (
    Command(CommandSpec("memory review", "Decide what was suggested for memory", (_ANY,)), review),
    Command(CommandSpec("memory save", "Save a suggestion", (_ID,), listed=False), save),
    Command(CommandSpec("memory dismiss", "Dismiss a suggestion", (_ID,), listed=False), dismiss),
)
