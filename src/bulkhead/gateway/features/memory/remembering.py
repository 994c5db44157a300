"""`remember`, and `memory edit`, `forget`, `share` and `policy`."""

from dataclasses import replace

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply, Via
from bulkhead.adapters.markdown import escape
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.scopes import looks_after
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.memory import suggesting
from bulkhead.gateway.features.memory.options import (
    EXPIRES,
    ID,
    OVERTAKEN,
    SUBJECT,
    find_memory,
    read_expiry,
    read_text,
)
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Memory, Origin, Subject
from bulkhead.gateway.features.memory.tools import usual_subject
from bulkhead.gateway.features.memory.words import readers_of
from bulkhead.routing.scope import Scope


async def remember(call: Call) -> Reply:
    text = await read_text(call)

    def work(stores: Stores, scope: Scope) -> tuple[Reply, Scope]:
        store = stores.compartment
        _check_may_write(store, scope)
        if known := suggesting.known_as(store, scope, text):
            raise Refusal(f"I remember that already, as `{known.id}`. `memory edit` changes it.")
        memory = _stated(call, scope, text)
        suggesting.correct(store, (), memory)
        return _confirmation(stores, scope, "Remembered", memory), scope

    return _indexed(call, *await call.in_scope(work))


async def edit(call: Call) -> Reply:
    if call.values.keys() == {"id"}:
        raise Refusal("Write the new text after the id, or give `subject` or `expires`.")
    text = await read_text(call) if "text" in call.values else None

    def work(stores: Stores, scope: Scope) -> tuple[Reply, Scope]:
        store = stores.compartment
        old = _own_memory(store, scope, call)
        if scope.private_to not in (None, old.private_to):
            raise Refusal(
                "That memory is also read outside this private place, so edit it out there. "
                "Or `remember` the correction here, where it will stay."
            )
        new = _stated(call, scope, text, old) if text else _same_words(call, scope, old)
        _correct(store, old, new)
        return _confirmation(stores, scope, "Corrected", new), scope

    return _indexed(call, *await call.in_scope(work))


async def forget(call: Call) -> Reply:
    def work(stores: Stores, scope: Scope) -> None:
        store = stores.compartment
        suggesting.forget(store, _own_memory(store, scope, call).id)

    await call.in_scope(work)
    await call.services.scrub()
    return Reply(
        "Forgotten, with its earlier versions. Messages that mention it are not changed, "
        "and I can still recall those."
    )


async def share(call: Call) -> Reply:
    def work(stores: Stores, scope: Scope) -> tuple[Reply, Scope]:
        store = stores.compartment
        old = _own_memory(store, scope, call)
        if old.private_to is None:
            raise Refusal(f"That is read by {readers_of(stores.tenant, scope, None)} already.")
        # Only the button widens it, as the button comes with the exact text and its readers.
        if call.here.via is not Via.BUTTON:
            return _confirmation(stores, scope, "Kept", old), scope
        shared = replace(_same_words(call, scope, old), private_to=None)
        _correct(store, old, shared)
        return replace(_confirmation(stores, scope, "Shared", shared), spends_buttons=True), scope

    return _indexed(call, *await call.in_scope(work))


async def policy(call: Call) -> Reply:
    def work(stores: Stores, scope: Scope) -> Reply:
        if scope.compartment.owner:
            raise Refusal("Only you write your personal memory, so it has no policy.")
        memories = Memories(stores.compartment)
        if "writers" in call.values:
            if not looks_after(call, scope):
                raise Refusal("Only an admin of this compartment can change that.")
            stores.begin_edit()
            staff_only = call.values["writers"] == "staff"
            if staff_only != memories.policy().staff_only:
                memories.set_policy(staff_only=staff_only)
        current = memories.policy()
        writers = "Only staff" if current.staff_only else "Everyone whom I answer"
        return Reply(
            f"{writers} may write the memory of compartment `{scope.compartment.name}` "
            f"(policy version {current.version})."
        )

    return await call.in_scope(work)


def _stated(call: Call, scope: Scope, text: str, old: Memory | None = None) -> Memory:
    """What the caller says outright. A correction keeps whatever it does not mention."""
    values = call.values
    kept_expiry = old.expires_at if old else None
    return Memory(
        subject=Subject(values.get("subject") or (old.subject if old else usual_subject(scope))),
        text=text,
        private_to=old.private_to if old else scope.private_to,
        confidence=Confidence.EXPLICIT,
        origin=Origin.USER,
        person_id=scope.person,
        approver_id=scope.person,
        approver=call.here.speaker.name,
        expires_at=read_expiry(values["expires"]) if "expires" in values else kept_expiry,
    )


def _same_words(call: Call, scope: Scope, old: Memory) -> Memory:
    """A new version whose text, and so whose source and confidence, stay as they were."""
    stated = _stated(call, scope, old.text, old)
    return replace(
        stated,
        confidence=old.confidence,
        origin=old.origin,
        person_id=old.person_id,
        trace=old.trace,
        evidence_id=old.evidence_id,
    )


def _correct(store: CompartmentStore, old: Memory, new: Memory) -> None:
    try:
        suggesting.correct(store, (old.id,), new)
    except suggesting.Overtaken:
        raise Refusal(OVERTAKEN) from None


def _check_may_write(store: CompartmentStore, scope: Scope) -> None:
    if not suggesting.may_write(store, scope):
        raise Refusal("Only staff can change what I remember here. Please ask one of them.")


def _own_memory(store: CompartmentStore, scope: Scope, call: Call) -> Memory:
    memory = find_memory(store, scope, call)
    _check_may_write(store, scope)
    if not (scope.speaker_is_staff or memory.approver_id == scope.person):
        raise Refusal("Only staff, or whoever saved that memory, can change it.")
    return memory


def _confirmation(stores: Stores, scope: Scope, what: str, memory: Memory) -> Reply:
    until = f", until {memory.expires_at:%Y-%m-%d %H:%M} UTC" if memory.expires_at else ""
    parts = [
        f"{what} as `{memory.id}`{until}:",
        f"> {escape(memory.text)}",
        f"Who reads it: {readers_of(stores.tenant, scope, memory.private_to)}.",
    ]
    if memory.expired:
        parts.append("It has expired, so I do not use it. `memory edit` with `expires` renews it.")
    if memory.private_to is None:
        return Reply("\n\n".join(parts))
    parts.append(f"If you share it: {readers_of(stores.tenant, scope, None)}.")
    return Reply("\n\n".join(parts), (Button("Share", f"memory share {memory.id}"),))


def _indexed(call: Call, reply: Reply, scope: Scope) -> Reply:
    call.services.embed_soon(CompartmentKey.of(scope))
    return reply


_TEXT = Option("text", "The fact, in words that make sense alone", required=True, takes_rest=True)
_NEW_TEXT = Option("text", "What it should say", takes_rest=True)
_WRITERS = Option("writers", "Who may write it. Admins set this", choices=("everyone", "staff"))

COMMANDS = (
    Command(
        CommandSpec("remember", "Save a fact for later conversations", (_TEXT, SUBJECT, EXPIRES)),
        remember,
    ),
    Command(
        CommandSpec("memory edit", "Correct a memory", (ID, SUBJECT, EXPIRES, _NEW_TEXT)), edit
    ),
    Command(CommandSpec("memory forget", "Remove a memory and its history", (ID,)), forget),
    Command(
        CommandSpec("memory share", "Offer a private memory to the whole compartment", (ID,)), share
    ),
    Command(
        CommandSpec("memory policy", "Show or set who may write memory here", (_WRITERS,)), policy
    ),
)
