"""Staff go through poor answers, and keep their questions to test with."""

from collections.abc import Callable, Collection

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.feedback.queries import Ratings, Said, SavedQuestions
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

_GONE = "That question is not here. It may have been deleted."
_SHOWN = 500

Work = Callable[[CompartmentStore, Collection[Place]], Reply]
"""Is given the private places that the caller is in. The console is in none."""


async def review(call: Call) -> Reply:
    def work(store: CompartmentStore, inside: Collection[Place]) -> Reply:
        traces = Ratings(store).poor(inside)
        if not traces:
            return Reply("No answer here is rated as poor. People rate one with 👍 or 👎.")
        wanted = call.values.get("id")
        index = traces.index(wanted) if wanted in traces else 0
        poor = Ratings(store).describe(traces[index], inside)
        lines = [
            f"**Poor answer {index + 1} of {len(traces)}**\n",
            f"- Question: {_shown(poor.question)}",
            f"- Answer: {_shown(poor.answer)}",
            *(f"- Comment: {escape(clip(text, _SHOWN))}" for text in poor.comments),
        ]
        buttons = []
        if poor.question and not poor.is_saved:
            buttons.append(Button("Save as a test", f"feedback save {poor.trace}", primary=True))
        if later := traces[index + 1 :]:
            buttons.append(Button("Next", f"feedback review {later[0]}"))
        return Reply("\n".join(lines), tuple(buttons))

    return await _as_staff(call, work)


async def save(call: Call) -> Reply:
    def work(store: CompartmentStore, inside: Collection[Place]) -> Reply:
        ratings, trace = Ratings(store), call.values["id"]
        question = ratings.said(trace, Kind.SAID, inside)
        if question is None or trace not in ratings.poor(inside):
            raise Refusal(_GONE)
        SavedQuestions(store).save(trace, question.person, question.text, question.private_to)
        return Reply("Saved as a test question. `feedback try` asks it of a changed profile.")

    return await _as_staff(call, work)


async def list_saved(call: Call) -> Reply:
    def work(store: CompartmentStore, inside: Collection[Place]) -> Reply:
        saved = SavedQuestions(store).readable(inside)
        if not saved:
            return Reply("No test question is saved here. `feedback review` offers some.")
        lines = [f"- `{trace}` {escape(clip(text, 120))}" for trace, text in saved.items()]
        return paged(call, "feedback questions", "**Test questions**", lines)

    return await _as_staff(call, work)


async def remove(call: Call) -> Reply:
    def work(store: CompartmentStore, inside: Collection[Place]) -> Reply:
        if call.values["id"] not in SavedQuestions(store).readable(inside):
            raise Refusal(_GONE)
        SavedQuestions(store).remove(call.values["id"])
        return Reply("Removed that test question.")

    reply = await _as_staff(call, work)
    await call.services.scrub()
    return reply


async def _as_staff(call: Call, work: Work) -> Reply:
    def in_chat(stores: Stores, scope: Scope) -> Reply:
        if not scope.speaker_is_staff:
            raise Refusal("Only staff can see feedback here.")
        return work(stores.compartment, scope.inside)

    if call.console:
        team = call.values.get("compartment", "")
        return await call.in_team(team, lambda held, _: work(held.compartment, ()), missing=_GONE)
    return await call.in_scope(in_chat)


def _shown(said: Said | None) -> str:
    return escape(clip(said.text, _SHOWN)) if said else "*deleted since*"


_FROM = Option("id", "An answer to start from")
_WHICH = (
    Option("id", "The question", required=True),
    Option("compartment", "In the console, whose it is. In chat, the place says"),
)

COMMANDS = (
    Command(CommandSpec("feedback review", "See the answers rated as poor", (_FROM,)), review),
    Command(CommandSpec("feedback save", "Save a test question", _WHICH, listed=False), save),
    Command(CommandSpec("feedback questions", "List the test questions", (PAGE,)), list_saved),
    Command(CommandSpec("feedback remove", "Remove a test question", _WHICH), remove),
)
