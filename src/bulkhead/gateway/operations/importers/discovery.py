"""Sets the channels that the bot can see beside their routes."""

from dataclasses import dataclass

from bulkhead.adapters.listing import ListedChannel, ListedSpace
from bulkhead.gateway.base.toml_document import Document
from bulkhead.gateway.contracts.file_values import READERS
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.names import unused_name
from bulkhead.gateway.services.routes.describe import Describer
from bulkhead.routing.decisions import Reason, Refused
from bulkhead.routing.envelopes import Conversation, Location
from bulkhead.routing.facts import Facts
from bulkhead.routing.places import Place
from bulkhead.routing.resolve import resolve
from bulkhead.routing.routes import Route, find_route

_PROFILE = "assistant"
_PERSONA = "You are a helpful assistant. Be brief."
_READERS = {readers: word for word, readers in READERS.items()}


@dataclass(frozen=True, slots=True)
class Sighting:
    channel: ListedChannel
    route: Route | Reason
    described: str

    @property
    def audience(self) -> str:
        return _READERS[self.channel.readers]


def sightings(tx: Transaction, listed: ListedSpace) -> list[Sighting]:
    tenant = tx.tenants.of_space(listed.space)
    if tenant is None:
        return [_refused(channel, Reason.NOT_ENROLLED) for channel in listed.channels]
    store = tx.tenant(tenant.id)
    bindings = store.bindings.along({place for each in listed.channels for place in each.chain})
    describer, suspensions = (
        Describer(store, bindings.values()),
        store.suspensions.over(listed.space),
    )
    found = []
    for channel in listed.channels:
        # With no speaker the resolver stops just short of asking who may speak.
        decision = resolve(
            Facts(
                location=_location(channel),
                speaker=None,
                tenant=tenant,
                bindings=bindings,
                suspensions=suspensions,
            )
        )
        if isinstance(decision, Refused):
            found.append(_refused(channel, decision.reason))
            continue
        route = find_route(channel.chain, bindings)
        assert isinstance(route, Route)
        source = route.nearest.place
        inherited = "" if source == channel.place else f" (from its {source.kind})"
        found.append(Sighting(channel, route, describer.route(route).replace("`", "") + inherited))
    return found


def starting_file(tx: Transaction, name: str, spaces: list[ListedSpace]) -> str:
    """It binds only what has no binding, each channel to a new compartment."""
    tenant = tx.tenants.named(name)
    store = tx.tenant(tenant.id) if tenant else None
    head = {
        "tenant": name,
        "spaces": [str(each.space) for each in spaces],
        "admin_space": None if tenant else str(spaces[0].space),
    }
    file = Document(head, "Remove the channels that should not be served, then apply this.")
    if not (store and store.profiles.named(_PROFILE)):
        file.section("profiles", _PROFILE, fields={"persona": _PERSONA})
    taken = {team.name for team in store.compartments.teams()} if store else set()
    for seen in [seen for listed in spaces for seen in sightings(tx, listed)]:
        channel = seen.channel
        about = f"{label(channel)} ({seen.audience})"
        if seen.route not in (Reason.UNBOUND, Reason.NOT_ENROLLED):
            file.comment(f"{about} is {channel.place}, and stays as it is: {seen.described}")
            continue
        compartment = unused_name(channel.name, taken)
        taken.add(compartment)
        fields = {
            "place": str(channel.place),
            "profile": _PROFILE,
            "compartment": compartment,
            "readers": seen.audience,
        }
        needs = "" if channel.joined else ". Add the bot to it first"
        file.entry("bindings", fields, about + needs, off=not channel.joined)
    for listed in spaces:
        dms = Place.dms(listed.space)
        if not (store and store.bindings.along([dms])):
            fields = {"place": str(dms), "profile": _PROFILE}
            file.entry("bindings", fields, f"DMs in {listed.name}", off=True)
    return str(file)


def label(channel: ListedChannel) -> str:
    return f"{channel.category.name} / #{channel.name}" if channel.category else f"#{channel.name}"


def _refused(channel: ListedChannel, reason: Reason) -> Sighting:
    return Sighting(channel, reason, f"refused: {reason.replace('_', ' ')}")


def _location(channel: ListedChannel) -> Location:
    assert channel.place.channel
    return Location(
        space=channel.place.space,
        kind=Conversation.CHANNEL,
        channel=channel.place.channel,
        readers=channel.readers,
        category=channel.category.place.category if channel.category else None,
    )
