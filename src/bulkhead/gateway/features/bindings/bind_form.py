"""The form that a bare `bind` opens, and how its fields become the command's options."""

from collections.abc import Iterable

from bulkhead.adapters.commands import Choice, CommandSpec, Field, Form, Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.options import team_names
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.gateway.services.routes.admit import LEVELS
from bulkhead.gateway.services.routes.finding import profile_choices, usable_profiles, visible_team
from bulkhead.routing import edits
from bulkhead.routing.bindings import Binding, Level, Respond
from bulkhead.routing.places import Place, PlaceKind

SUBMITTED = CommandSpec(
    "binding save",
    "Bind this place as the form says",
    (
        Option("profile", "The profile", required=True),
        Option("compartment", "One that exists"),
        Option("new", "The name of a new one"),
        Option("admit", "Who may speak", choices=tuple(LEVELS)),
        Option("respond", "What it answers", choices=tuple(Respond)),
    ),
    listed=False,
)

_NAME_LENGTH = 64
_SPEAKERS = (
    Choice(Level.MEMBERS, "Full members"),
    Choice(Level.GUESTS, "Members and guests"),
    Choice(Level.EXTERNAL, "Members, guests and other organisations"),
)
_ANSWERS = (
    Choice(Respond.MENTION, "Mentions"),
    Choice(Respond.THREAD, "Mentions, and follow-ups in its threads"),
    Choice(Respond.FIRST, "Those, and each new thread"),
    Choice(Respond.ALL, "Every message"),
)


def offer_form(store: TenantStore, call: Call, place: Place) -> Reply:
    """A field that is left empty is an option left out: it stays as it is, or takes its default."""
    profiles = usable_profiles(store, call.confined_to)
    advice = profile_choices(profiles, call.confined_to)
    if not profiles:
        raise Refusal(advice)
    old = store.bindings.at(place)
    kept = old if edits.is_live(old) else Binding(place=place)
    current = next((profile.name for profile in profiles if profile.id == kept.profile), "")
    level = kept.admit.level if kept.admit and kept.admit.level is not Level.LISTED else ""
    profile = Field("profile", "Profile", current, choices=_named(each.name for each in profiles))
    admit = Field("admit", "Who may speak", level, choices=_SPEAKERS, required=False)
    respond = Field(
        "respond", "What it answers", kept.respond or "", choices=_ANSWERS, required=False
    )
    fields = [profile, admit]
    if place.kind is not PlaceKind.DMS:
        fields = [profile, *_compartment_fields(store, call, kept), admit, respond]
    form = Form("Bind this place", SUBMITTED.verb, tuple(fields))
    return Reply(f"The form did not open, so write `bind PROFILE`. {advice}", form=form)


def options_from_form(store: TenantStore, call: Call) -> dict[str, str]:
    values = dict(call.values)
    if new := values.pop("new", None):
        if "compartment" in values:
            raise Refusal("Nothing was bound. Pick a compartment or name a new one, not both.")
        # Or a slip would let this place read what another has learnt.
        if taken := visible_team(store, clean_name(new), call.confined_to):
            raise Refusal(f"Nothing was bound. There is a compartment `{taken.name}` already.")
        values["compartment"] = new
    return values


def _compartment_fields(store: TenantStore, call: Call, kept: Binding) -> list[Field]:
    """None is picked beforehand, since the present one may not suit the place's new readers."""
    label = "Move it to a new compartment, named" if kept.profile else "Name its new compartment"
    fields = [Field("new", label, max_length=_NAME_LENGTH, required=False, multiline=False)]
    if teams := _named(team_names(store, call)):
        label = "Or share the memory of this compartment"
        fields.append(Field("compartment", label, choices=teams, required=False))
    return fields


def _named(names: Iterable[str]) -> tuple[Choice, ...]:
    return tuple(Choice(name, name) for name in names)
