"""`bind`."""

from dataclasses import replace

from bulkhead.adapters.commands import CommandSpec, Option, Reply, Via
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command
from bulkhead.gateway.contracts.options import (
    NONE,
    PLACE,
    CompletingOption,
    profile_names,
    team_names,
    template_names,
)
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.bindings.bind_form import SUBMITTED, offer_form, options_from_form
from bulkhead.gateway.features.bindings.binder import PER, Binder, BindRequest
from bulkhead.gateway.features.bindings.effective_route import compartment_at, route_at, why_not
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.gateway.services.routes.admit import LEVELS, describe_admit, read_admit
from bulkhead.gateway.services.routes.describe import describe_binding
from bulkhead.gateway.services.routes.place_arguments import PlaceArgument
from bulkhead.gateway.services.routes.written_places import check_people
from bulkhead.routing import edits
from bulkhead.routing.bindings import (
    Admit,
    Binding,
    Compartment,
    Hold,
    Level,
    Respond,
    State,
    Target,
)
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.ids import MalformedId
from bulkhead.routing.roles import Role


async def bind(call: Call) -> Reply:
    where = await call.find_place()
    values, here = call.values, where.location
    if not values and call.chat and call.chat.via is Via.SLASH:
        return await call.read(lambda store: offer_form(store, call, where.place))
    if "threads" in values and not where.place.space.traits.threads_are_channels:
        raise Refusal("`threads` is for Discord. Here, each question in a channel has a thread.")
    wanted = BindRequest(
        place=where.place,
        profile=values.get("profile"),
        compartment=values.get("compartment"),
        per=values.get("per"),
        admit=read_admit(values["admit"]) if "admit" in values else None,
        respond=Respond(values["respond"]) if "respond" in values else None,
        threads=values["threads"] == "on" if "threads" in values else None,
        template="" if values.get("template") == NONE else values.get("template"),
        readers=here.readers if here else None,
        channel_name=here.name if here else "",
    )
    if wanted.admit:
        try:
            check_people(where.place.space, wanted.admit.people, wanted.admit.roles)
        except MalformedId as error:
            raise Refusal(f"Nothing was bound. {escape(str(error))}.") from None
    if where.address and call.caller and (obstacle := await call.platforms.obstacle(where.address)):
        raise Refusal(f"Nothing was bound. {obstacle}")
    if where.is_hidden:
        raise Refusal(REFUSALS[Reason.UNKNOWN_CONVERSATION])
    return Reply(await call.edit(lambda change: _bind(change, call, where, wanted)))


async def bind_from_form(call: Call) -> Reply:
    values = await call.read(lambda store: options_from_form(store, call))
    return await bind(replace(call, values=values))


def _bind(change: Change, call: Call, where: PlaceArgument, wanted: BindRequest) -> str:
    store = change.store
    binder = Binder(store, change.moment, call.confined_to, call.author)
    old = store.bindings.at(where.place)
    if old.hold is Hold.WIDENED and where.location is None:
        raise Refusal("It has more readers than before. Bind it in chat, where I can see them.")
    former = _former_compartment(store, where, old)
    new = edits.keep_pause(old, binder.bind(old, wanted))
    store.bindings.save(new)
    if where.location:
        change.record_readers(where.location)
    if call.chat and where.location:
        store.channel_staff.note(where.place.without_thread, call.chat.speaker.id)
    change.note_visit()

    records = store.bindings.along(where.chain)
    current = _named_compartment(store, new) or compartment_at(store, where, records)
    if current and call.confined_to not in (None, current.made_in):
        raise Refusal("Only a tenant admin can bind this compartment. Name one of this space's.")
    notes = [f"Bound {call.name(where.place)}: {describe_binding(store, new)}."]
    if binder.made:
        notes.append(f"I made compartment `{binder.made.name}`, which starts empty.")
    elif new.compartment and (others := len(store.bindings.naming(new.compartment)) - 1):
        notes.append(f"It shares that compartment with {counted(others, 'other place')}.")
    if former and (current is None or former.id != current.id):
        notes.append(_about_former(former, wanted, call))
    elif _opens_up(old, new):
        notes.append("What I learned there while it was private can now reach all its readers.")
    elif _starts_over(old, new):
        notes.append(
            "Each starts empty. The earlier ones are kept, named after their channels: "
            "to get one back, bind its channel or thread with `compartment=NAME`."
        )
    route = route_at(where, records)
    if isinstance(route, Reason):
        notes.append(f"I will not answer there yet: {why_not(call, where, records, route)}.")
    else:
        notes += _about_speakers(route.admit, new, wanted)
    return " ".join(notes)


def _former_compartment(
    store: TenantStore, where: PlaceArgument, old: Binding
) -> Compartment | None:
    """For a closed or paused place, the one that it had until then."""
    old = replace(old, state=State.ACTIVE if old.profile else State.INHERITS, hold=None)
    records = store.bindings.along(where.chain) | {old.place: old}
    return _named_compartment(store, old) or compartment_at(store, where, records)


def _opens_up(old: Binding, new: Binding) -> bool:
    """Whether a channel that was private carries on in public with what it knew."""
    was, now = old.readers, new.readers
    if not (was and now and was.audience is now.audience):
        return False
    return now.wider_than(was) and new.epoch == old.epoch


def _starts_over(old: Binding, new: Binding) -> bool:
    """Whether the compartments made on first use so far are left behind."""
    many = (Target.PER_CHANNEL, Target.PER_THREAD)
    return old.target in many and new.target in many and new.epoch != old.epoch


def _named_compartment(store: TenantStore, binding: Binding) -> Compartment | None:
    if binding.compartment is None:
        return None
    return store.compartments.by_id([binding.compartment])[binding.compartment]


def _about_former(former: Compartment, wanted: BindRequest, call: Call) -> str:
    fits = wanted.readers is None or former.audience in (None, wanted.readers.audience)
    if not fits:
        return "Its earlier compartment had other readers, so nothing of that is used here."
    if call.confined_to not in (None, former.made_in):
        return "Only a tenant admin can give it its earlier compartment again."
    return (
        f"What was known here stays in `{former.name}`. "
        f"To get that back, bind again with `compartment={former.name}`."
    )


def _about_speakers(admit: Admit, new: Binding, wanted: BindRequest) -> list[str]:
    shared = wanted.readers is not None and wanted.readers.audience is Audience.EXTERNAL
    if shared and admit.level is Level.MEMBERS:
        return ["To let the other organisation ask too, bind again with `admit=external`."]
    # Said even when it is the default, since `unbind` drops a narrower list.
    return [] if new.admit else [f"The binding {describe_admit(admit)}."]


_OPTIONS = (
    CompletingOption(
        "profile", "How the assistant behaves. A later bind keeps it", suggest=profile_names
    ),
    CompletingOption(
        "compartment", "Whose memory it uses. A new name makes a new one", suggest=team_names
    ),
    CompletingOption(
        "admit",
        "Who may speak: `members`, `guests`, `external`, or people and roles",
        suggest=lambda store, call: LEVELS,
    ),
    Option("respond", "What it answers", choices=tuple(Respond)),
    Option("per", "Make a compartment for each of these, on first use", choices=tuple(PER)),
    CompletingOption(
        "template", "Sets up each compartment that `per` makes", suggest=template_names
    ),
    Option("threads", "On Discord, open a thread for each question", choices=("on", "off")),
    PLACE,
)

COMMANDS = (
    Command(
        CommandSpec("bind", "Give a place a profile and a compartment", _OPTIONS),
        bind,
        Role.SPACE_ADMIN,
    ),
    Command(SUBMITTED, bind_from_form, Role.SPACE_ADMIN),
)
