"""The `handoff` tool and command, which call for a person, and Hand back."""

from dataclasses import replace

from pydantic import Field

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.options import read_id
from bulkhead.gateway.contracts.staff import StaffPost
from bulkhead.gateway.contracts.tools import (
    Acting,
    Arguments,
    BadCall,
    Bound,
    Content,
    ToolContext,
    ToolSpec,
    ToolWrite,
)
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.features.staff.open_work import open_handoffs
from bulkhead.gateway.features.staff.queries import CalledBy, Handoff, Handoffs, StaffPlaces
from bulkhead.gateway.features.staff.review import WHICH
from bulkhead.gateway.features.staff.words import hand_back_button, where
from bulkhead.routing import edits
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.places import Place
from bulkhead.routing.policy import Right
from bulkhead.routing.scope import Scope

_LONGEST_SUMMARY = 1_500
_LINES_READ = 20
_NOT_OFFERED = "I cannot call a person from here."


def _staff_place(tenant: TenantStore, scope: Scope) -> Place | None:
    staff = None if scope.compartment.owner else StaffPlaces(tenant).of(scope.compartment.id)
    return staff.place if staff and staff.handoff else None


def _begin(
    tenant: TenantStore,
    store: CompartmentStore,
    scope: Scope,
    by: CalledBy,
    speaker: str,
    summary: str,
) -> StaffPost:
    if (place := _staff_place(tenant, scope)) is None:
        raise Refusal(_NOT_OFFERED)
    handoff = Handoff(conversation=scope.conversation, epoch=scope.epoch, called_by=by)
    Handoffs(store).add(handoff)
    tenant.audit.record(
        AuditKind.ADMIN,
        "handoff.begin",
        place=scope.conversation,
        compartment=scope.compartment.id,
        called_by=by,
    )
    who = f"{escape(speaker)} asks for one"
    if by is CalledBy.ASSISTANT:
        who = f"The assistant asks for one, for {escape(speaker)},"
    parts = [
        f"**`{scope.compartment.name}` needs a person.** "
        f"{who} in {where(scope.conversation, place.space)}.",
        f"> {escape(clip(summary, _LONGEST_SUMMARY))}" if summary else "",
        "I keep quiet there until you hand it back.",
    ]
    button = hand_back_button(scope.compartment.id, handoff.id)
    return StaffPost("\n\n".join(filter(None, parts)), (button,))


class CallForStaff(Arguments):
    """Call a member of staff to take this conversation over, if asked to or if you cannot help."""

    summary: str = Field(
        min_length=1,
        max_length=_LONGEST_SUMMARY,
        description="For staff: what the person needs, and what has been tried.",
    )


def _is_offered(bound: Bound, acting: Acting) -> bool:
    return _staff_place(bound.tenant, bound.scope) is not None


async def _call_for_staff(context: ToolContext, arguments: CallForStaff) -> str:
    if context.message.details.get("scheduled"):
        raise BadCall("A scheduled task has no conversation to take over.")

    def work(write: ToolWrite) -> None:
        scope, speaker = write.scope, context.message.speaker
        if _staff_place(write.tenant, scope) is None:
            raise BadCall(_NOT_OFFERED)
        if write.tenant.bindings.at(scope.conversation).handed_off_in != scope.epoch:
            by, summary = CalledBy.ASSISTANT, arguments.summary
            write.hand_off(_begin(write.tenant, write.store, scope, by, speaker, summary))
            write.note_effect()

    await context.write(work)
    return "Staff are being called. Say so briefly: this is your last answer until they hand back."


async def ask_for_a_person(call: Call) -> Reply:
    def prepare(stores: Stores, scope: Scope) -> StaffPost:
        summary = call.values.get("summary") or _last_question(stores.compartment, scope)
        speaker = call.here.speaker.name
        return _begin(stores.tenant, stores.compartment, scope, CalledBy.PERSON, speaker, summary)

    await call.hand_off(prepare)
    return Reply("I am calling a member of staff, and will keep out of this conversation.")


def _last_question(store: CompartmentStore, scope: Scope) -> str:
    session = store.sessions.find_or_create(scope.conversation, scope.epoch)
    last = store.transcript.last_turn(session.id)
    lines = store.transcript.recent(session, through_turn=last, limit=_LINES_READ)
    return next((line.text for line in reversed(lines) if line.kind is Kind.SAID), "")


async def hand_back(call: Call) -> Reply:
    def work(stores: Stores, team: Compartment) -> str:
        moment, tenant = stores.begin_edit(), stores.tenant
        still_open = {each.id: each for each in open_handoffs(tenant, stores.compartment)}
        if (handoff := still_open.get(read_id(call))) is None:
            return "That handoff is over: it was handed back, or its place’s binding has ended."
        unmuted = edits.unmute(tenant.bindings.at(handoff.conversation))
        tenant.bindings.note(replace(unmuted, changed_at=moment.now))
        tenant.audit.record(
            AuditKind.ADMIN, "handoff.end", place=handoff.conversation, compartment=team.id
        )
        return f"I answer in {where(handoff.conversation, call.here.space)} again."

    return Reply(await call.as_staff(call.values["compartment"], work), spends_buttons=True)


TOOLS = (
    ToolSpec(
        name="handoff",
        arguments=CallForStaff,
        run=_call_for_staff,
        default_right=Right.ALLOW,
        offered=_is_offered,
        content=Content.COPIED,  # The summary is for staff, and may repeat anything it was shown.
        probe=lambda targets: [],  # It reads nothing.
    ),
)

_SUMMARY = Option("summary", "What you need. By default, your last question", takes_rest=True)
COMMANDS = (
    Command(CommandSpec("handoff", "Ask for a person", (_SUMMARY,)), ask_for_a_person),
    Command(CommandSpec("hand-back", "End a handoff", WHICH, listed=False), hand_back),
)
