"""`stop`, `reset` and `mute`."""

from collections.abc import Callable
from dataclasses import replace

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.db.queries.inbox import Halt
from bulkhead.gateway.db.queries.sessions import Session
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import (
    UnscopedCall,
    conversation_meant,
    decide_for,
    in_scope,
    is_above_threads,
)
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.decisions import Reason
from bulkhead.routing.places import Place, PlaceKind
from bulkhead.routing.roles import is_staff
from bulkhead.routing.scope import Scope

Afterwards = Callable[[Transaction, Scope, Session | None], None]


async def stop(call: UnscopedCall) -> Reply:
    meant = await conversation_meant(call)
    halted, where = await _halt(call, meant, Halt.STOPPED), _where(call, meant)
    if not halted:
        return Reply(f"There is nothing to stop: I am not working on anything {where}.")
    return Reply(f"I stopped work on {counted(halted, 'message')} {where}.")


async def reset(call: UnscopedCall) -> Reply:
    def clear(tx: Transaction, scope: Scope, session: Session | None) -> None:
        if session is None:
            raise Refusal("There is no conversation to reset here yet.")
        store = tx.scoped(scope)
        # Imported turns were never in the inbox.
        last = max(tx.inbox.last_turn(session.id), store.transcript.last_turn(session.id))
        store.sessions.reset(session.id, last)
        for hooks in call.runtime.hooks:
            if hooks.on_reset:
                hooks.on_reset(store, session.id)

    meant = await conversation_meant(call)
    await _halt(call, meant, Halt.QUIET, clear)
    return Reply(
        f"The conversation {_where(call, meant)} starts afresh. "
        "Memories stay, and `memory list` shows them."
    )


async def mute(call: UnscopedCall) -> Reply:
    thread = _thread_for_staff(call)

    def take_over(tx: Transaction, scope: Scope, session: Session | None) -> None:
        _set_muted(tx, call, thread, muted=True)

    def hand_back(tx: Transaction) -> None:
        _set_muted(tx, call, thread, muted=False)
        # The resolver looks at the speaker only once the mute is gone. A refusal puts it back.
        if decide_for(tx, call, call.presence).reason is Reason.NOT_ADMITTED:
            raise Refusal(REFUSALS[Reason.NOT_ADMITTED])

    if call.values.get("state") == "off":
        await call.db.write(hand_back)
        return Reply("This thread is no longer muted.")
    await _halt(call, call.presence, Halt.QUIET, take_over)
    return Reply("This thread is yours. I will keep out until staff mention me with `!mute off`.")


async def _halt(
    call: UnscopedCall, presence: Presence, why: Halt, afterwards: Afterwards | None = None
) -> int:
    """Fence off the session's turns, and return how many there were."""

    def work(tx: Transaction, scope: Scope) -> tuple[Session | None, list[int]]:
        sessions = tx.scoped(scope).sessions
        session = sessions.find(scope.conversation, scope.epoch)
        turns = []
        if session:
            sessions.raise_fence(session.id)
            turns = tx.inbox.halt_session(session.id, why)
        if afterwards:
            afterwards(tx, scope, session)
        return session, turns

    session, turns = await in_scope(call, work, presence)
    if session:
        call.dispatcher.interrupt(session.id, turns)
    return len(turns)


def _where(call: UnscopedCall, meant: Presence) -> str:
    is_here = meant.location.thread == call.here.location.thread
    return "here" if is_here else "in your latest thread here"


def _thread_for_staff(call: UnscopedCall) -> Place:
    chat = call.here
    if not is_staff(call.tenant, chat.space, chat.speaker):
        raise Refusal("Only staff can take over a thread, or hand one back.")
    chain = chat.location.chain
    # A handoff can mute a channel too, where that is itself the conversation.
    hands_back = call.values.get("state") == "off" and not is_above_threads(chat.location)
    if not chain or not (hands_back or chain[0].kind is PlaceKind.THREAD):
        raise Refusal("Do this inside the thread: mention me there, with `!mute` or `!mute off`.")
    return chain[0]


def _set_muted(tx: Transaction, call: UnscopedCall, thread: Place, *, muted: bool) -> None:
    moment, bindings = tx.tenants.begin_edit(call.tenant.id), tx.tenant(call.tenant.id).bindings
    old = bindings.at(thread)
    if not (muted or old.muted or old.handed_off_in is not None):
        raise Refusal("This thread is not muted.")
    bindings.save(replace(old, muted=muted, handed_off_in=None, changed_at=moment.now))


_STATE = Option("state", "Whether the thread is muted", choices=("on", "off"))

COMMANDS = (
    Command(CommandSpec("stop", "Stop the answer under way, and any that wait behind it"), stop),
    Command(CommandSpec("reset", "Start this conversation afresh"), reset),
    Command(
        CommandSpec("mute", "Take over this thread, as staff. `mute off` hands it back", (_STATE,)),
        mute,
    ),
)
