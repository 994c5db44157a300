"""`onboard`."""

from contextlib import suppress
from dataclasses import dataclass

from bulkhead.adapters.commands import MAX_ACTION_LENGTH, Button, CommandSpec, Option, Reply
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.wording import one_of
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.contracts.file_values import read_account
from bulkhead.gateway.contracts.options import CompletingOption, template_names
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import TransactionChange, UnscopedCall
from bulkhead.gateway.features.bindings.binder import Binder, BindRequest
from bulkhead.gateway.features.staff.queries import StaffPlace, StaffPlaces
from bulkhead.gateway.features.tools.missing import Missing, missing_in
from bulkhead.gateway.operations.onboarding.setting_up import steps
from bulkhead.gateway.services.resolution.names import clean_name, fold_name
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.gateway.services.routes.describe import describe_binding
from bulkhead.gateway.services.routes.place_arguments import PlaceArgument
from bulkhead.routing import edits
from bulkhead.routing.decisions import Reason
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import PlaceKind, Space
from bulkhead.routing.roles import Role, parse_account

_MOST_BUTTONS = 20


@dataclass(frozen=True, slots=True)
class _Done:
    lines: list[str]
    missing: Missing
    staff: StaffPlace | None


async def onboard(call: UnscopedCall) -> Reply:
    name, where = clean_name(call.values["name"]), await call.find_place()
    if where.place.kind is not PlaceKind.CHANNEL:
        raise Refusal(
            "`onboard` is for one channel. To set up each channel of a wider place when it is "
            "first used, `bind` that place with `template=NAME`."
        )
    if where.address and (obstacle := await call.platforms.obstacle(where.address)):
        raise Refusal(f"Nothing was set up. {obstacle}")
    if where.is_hidden:
        raise Refusal(REFUSALS[Reason.UNKNOWN_CONVERSATION])
    try:
        done = await call.db.write(lambda tx: _onboard(tx, call, name, where))
    except Refusal as refusal:
        raise Refusal(f"Nothing was set up. {refusal}") from None
    is_here = call.chat is not None and call.chat.location.chain[:1] == (where.place,)
    parts = [
        "\n".join(done.lines),
        await _about_staff_place(call, done.staff),
        _still_needed(call, name, done.missing, is_here=is_here),
    ]
    buttons = [_button(secret) for secret in done.missing.secrets[:_MOST_BUTTONS] if is_here]
    return Reply("\n\n".join(filter(None, parts)), tuple(buttons))


def _onboard(tx: Transaction, call: UnscopedCall, name: str, where: PlaceArgument) -> _Done:
    change, here, place = TransactionChange(tx, call), where.location, where.place
    store, old = change.store, change.store.bindings.at(place)
    if store.compartments.team_named(name):
        raise Refusal(f"There is already a compartment `{name}`.")
    if edits.is_live(old):
        raise Refusal(f"{call.name(place)} has a binding already. `unbind` ends it.")
    template, binder = _template(store, call), Binder(store, change.moment, by=call.author)
    wanted = BindRequest(place=place, compartment=name, readers=here.readers if here else None)
    new = binder.bind(old, binder.with_template(wanted, template))
    store.bindings.save(new)
    if here:
        change.record_readers(here)
    if call.chat and here:
        store.channel_staff.note(place, call.chat.speaker.id)
    change.note_visit()
    assert binder.made
    lines = [f"Set up `{name}` from template `{template}`.\n"]
    lines.append(f"- {call.name(place)}: {describe_binding(store, new)}")
    for step in steps(
        tx,
        call.tenant,
        binder.made,
        template,
        place=place,
        epoch=new.epoch,
        here=here,
        author=call.author,
        owner=_owner(call, place.space),
    ):
        lines += [f"- {phrase}" for phrase in step()]
    inside = tx.compartment(CompartmentKey(call.tenant.id, binder.made.id))
    missing = missing_in(OpenCompartment(binder.made, store, inside))
    return _Done(lines, missing, StaffPlaces(store).of(binder.made.id))


def _template(store: TenantStore, call: UnscopedCall) -> str:
    if "template" in call.values:
        return fold_name(call.values["template"])
    match list(store.templates.all()):
        case []:
            raise Refusal("There is no template yet. `template set NAME profile=…` makes one.")
        case [only]:
            return only
        case several:
            raise Refusal(f"Name a `template`: {one_of(several)}.")


def _owner(call: UnscopedCall, space: Space) -> UserId | None:
    if "owner" not in call.values:
        return None
    typed = call.values["owner"].removeprefix("<@").removesuffix(">")
    try:
        theirs, user = parse_account(read_account(typed if "/" in typed else f"{space}/{typed}"))
    except ValueError as error:
        raise Refusal(f"`owner`: {error}.") from None
    if theirs != space:
        raise Refusal(f"The `owner` must be somebody in `{space}`.")
    return user


async def _about_staff_place(call: UnscopedCall, staff: StaffPlace | None) -> str:
    with suppress(LookupFailed):
        if staff and call.caller and (unfit := await call.platforms.unfit_for_staff(staff.place)):
            return f"**I cannot use its staff place,** {call.name(staff.place)}: {unfit}."
    return ""


def _still_needed(call: UnscopedCall, name: str, missing: Missing, *, is_here: bool) -> str:
    if not (missing.secrets or missing.commands):
        return "It needs nothing more."
    lines = ["Its tools still need:\n"]
    for secret in missing.secrets:
        how = "" if is_here or call.console else f": `secret set {secret}` in its channel"
        if call.caller is None:
            how = f": `bulkhead secret set {secret} --compartment {name}`"
        lines.append(f"- The secret `{secret}`{how}")
    return "\n".join([*lines, *(f"- `{command}`" for command in missing.commands)])


def _button(secret: str) -> Button:
    action = f"secret set {secret}"
    return Button(f"Set {secret}", action if len(action) <= MAX_ACTION_LENGTH else "secret set")


_OPTIONS = (
    Option("name", "The new compartment’s name", required=True),
    CompletingOption("template", "What it starts with", suggest=template_names),
    Option("place", "`here` (the default), or a #channel"),
    Option("owner", "Whose rights its schedules have. By default, yours"),
)
_SPEC = CommandSpec("onboard", "Set up a channel for a new client, from a template", _OPTIONS)

COMMANDS = (Command(_SPEC, onboard, Role.TENANT_ADMIN),)
