"""An answer that waits for staff, and their Send, Edit and Discard."""

from bulkhead.adapters.commands import Button, CommandSpec, Field, Form, Option, Reply
from bulkhead.adapters.markdown import code, escape
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.hooks import TurnHooks
from bulkhead.gateway.contracts.options import read_id
from bulkhead.gateway.contracts.staff import AnswerToHold, Staffing, StaffPost
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.staff import edit_form
from bulkhead.gateway.features.staff.open_work import binding_stands
from bulkhead.gateway.features.staff.queries import HeldAnswer, HeldAnswers, StaffPlaces
from bulkhead.gateway.features.staff.words import review_buttons, where
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place

_QUESTION_SHOWN = 1_000
_GONE = "That answer no longer waits: it was decided, or its place’s binding has ended."


def _place(tenant: TenantStore, compartment: CompartmentId) -> Place | None:
    staff = StaffPlaces(tenant).of(compartment)
    return staff.place if staff else None


def _reviews(tenant: TenantStore, compartment: CompartmentId) -> bool:
    staff = StaffPlaces(tenant).of(compartment)
    return staff is not None and staff.review


def _hold(answer: AnswerToHold) -> StaffPost:
    scope = answer.scope
    held = HeldAnswer(
        trace=answer.trace,
        turn=answer.turn,
        person=scope.person,
        conversation=scope.conversation,
        epoch=scope.epoch,
        private_to=answer.private_to,
        text=answer.text,
    )
    HeldAnswers(answer.store).add(held)
    asked_in = where(scope.conversation, answer.staff_place.space)
    parts = [
        f"**An answer for `{scope.compartment.name}` waits for review.** "
        f"{escape(answer.speaker)} asked in {asked_in}:",
        f"> {escape(clip(answer.question, _QUESTION_SHOWN))}" if answer.question else "",
        f"It comes with {', '.join(map(code, answer.files))}." if answer.files else "",
        answer.text,  # Last, so that nothing in it can hide what we say.
    ]
    buttons = review_buttons(scope.compartment.id, held.trace)
    return StaffPost("\n\n".join(filter(None, parts)), buttons)


async def _waiting(call: Call) -> HeldAnswer | None:
    def find(stores: Stores, _team: Compartment) -> HeldAnswer | None:
        held = HeldAnswers(stores.compartment).get(read_id(call))
        if held and not binding_stands(stores.tenant, held.conversation, held.epoch):
            HeldAnswers(stores.compartment).remove(held.trace)
            stores.compartment.outbox.drop_held(held.turn)
            return None
        return held

    return await call.as_staff(call.values["compartment"], find)


def _take(stores: Stores, held: HeldAnswer, action: str) -> None:
    if not HeldAnswers(stores.compartment).remove(held.trace):
        raise Refusal(_GONE)
    stores.tenant.audit.record(
        AuditKind.PERMISSION,
        action,
        place=held.conversation,
        compartment=stores.compartment.compartment_id,
        trace=held.trace,
    )


async def send(call: Call) -> Reply:
    if (held := await _waiting(call)) is None:
        return Reply(_GONE, spends_buttons=True)
    return await _send(call, held, held.text)


async def send_edited(call: Call) -> Reply:
    if (held := await _waiting(call)) is None:
        return Reply(_GONE, spends_buttons=True)
    return await _send(call, held, edit_form.edited(held.text, call.values))


async def _send(call: Call, held: HeldAnswer, text: str) -> Reply:
    action = "review.send" if text.strip() == held.text.strip() else "review.edit"
    await call.send_held(
        call.values["compartment"], held.turn, text, lambda stores: _take(stores, held, action)
    )
    return Reply(f"Sent to {where(held.conversation, call.here.space)}.", spends_buttons=True)


async def edit(call: Call) -> Reply:
    if (held := await _waiting(call)) is None:
        return Reply(_GONE, spends_buttons=True)
    if fields := edit_form.fields_for(held.text):
        return _form(call, held, fields)
    return Reply(
        f"That answer has {len(held.text):,} characters, which is more than a form holds. "
        "It still waits: send it as it is, discard it, or write another in its place.",
        (Button("Write another", f"review replace {_which(call, held)}"),),
    )


async def replace(call: Call) -> Reply:
    if (held := await _waiting(call)) is None:
        return Reply(_GONE, spends_buttons=True)
    return _form(call, held, (edit_form.EMPTY,))


def _which(call: Call, held: HeldAnswer) -> str:
    return f"{call.values['compartment']} id={held.trace}"


def _form(call: Call, held: HeldAnswer, fields: tuple[Field, ...]) -> Reply:
    form = Form("Edit and send", f"review save {_which(call, held)}", fields)
    return Reply("The form did not open in time. Press Edit again.", form=form)


async def discard(call: Call) -> Reply:
    if (held := await _waiting(call)) is None:
        return Reply(_GONE, spends_buttons=True)

    def work(stores: Stores, _team: Compartment) -> None:
        _take(stores, held, "review.discard")
        stores.compartment.outbox.drop_held(held.turn)

    await call.as_staff(call.values["compartment"], work)
    await call.services.scrub()
    asked_in = where(held.conversation, call.here.space)
    return Reply(f"Discarded. The question in {asked_in} has no answer.", spends_buttons=True)


async def show(call: Call) -> Reply:
    if (held := await _waiting(call)) is None:
        return Reply(_GONE)
    heading = f"**This answer waits for review,** for {where(held.conversation, call.here.space)}:"
    buttons = review_buttons(CompartmentId(call.values["compartment"]), held.trace)
    return Reply(f"{heading}\n\n{held.text}", buttons)


WHICH = (
    Option("compartment", "Its compartment’s id", required=True),
    Option("id", "Its id", required=True),
)
_EDITED = (*WHICH, *(Option(name, "A part of what to send") for name in edit_form.NAMES))

HOOKS = TurnHooks(staffing=Staffing(place=_place, reviews=_reviews, hold=_hold))
COMMANDS = (
    Command(CommandSpec("review send", "Send an answer", WHICH, listed=False), send),
    Command(CommandSpec("review save", "Send it as edited", _EDITED, listed=False), send_edited),
    Command(CommandSpec("review replace", "Write another answer", WHICH, listed=False), replace),
    Command(CommandSpec("review edit", "Edit an answer", WHICH, listed=False), edit),
    Command(CommandSpec("review discard", "Discard an answer", WHICH, listed=False), discard),
    Command(CommandSpec("review show", "Show an answer", WHICH, listed=False), show),
)
