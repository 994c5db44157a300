"""What the page is sent. Only keys named `html` or `*_html` hold markup: the rest is text."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bulkhead.adapters.commands import CommandSpec
from bulkhead.adapters.markdown import to_html
from bulkhead.adapters.sandbox.demo import CHANNELS, PEOPLE
from bulkhead.adapters.sandbox.entries import Entry
from bulkhead.adapters.sandbox.mentions import with_names
from bulkhead.adapters.sandbox.tour import TOUR
from bulkhead.routing.decisions import Decision, Link, Routed
from bulkhead.routing.envelopes import Message
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import PlaceKind

Json = dict[str, Any]


def directory(user: UserId, commands: Sequence[CommandSpec]) -> Json:
    return {
        "people": [{"id": person.id, "name": person.name} for person in PEOPLE.values()],
        "channels": [
            {"id": c.id, "topic": c.topic, "dm": not c.has_threads, "private": c.readers.private}
            for c in CHANNELS.values()
            if user in c.members
        ],
        "commands": [
            asdict(spec, dict_factory=_without_functions) for spec in commands if spec.listed
        ],
        "tour": [asdict(step) for step in TOUR],
    }


def entry(shown: Entry) -> Json:
    common = {
        "id": shown.id,
        "channel": shown.address.channel,
        "thread": shown.address.thread,
        "at": shown.at.isoformat(),
        "file": shown.file and {"name": shown.file.name, "is_image": bool(shown.file.image_type)},
    }
    if shown.message:
        return common | {
            "author": shown.message.author,
            "text": shown.text,
            "working": shown.working,
            "route": _route(shown),
        }
    return common | {
        "name": shown.name,
        "html": _html(shown.text),
        "private": shown.only_for is not None,
        "command": shown.command,
        "buttons": [{"label": b.label, "primary": b.primary} for b in shown.buttons],
        "form": shown.form and {"title": shown.form.title, "fields": asdict(shown.form)["fields"]},
    }


def _route(shown: Entry) -> Json | None:
    if shown.decision is None or shown.message is None:
        return {"outcome": "undelivered", "chain": []} if shown.undelivered else None
    return {
        "outcome": type(shown.decision).__name__.lower(),
        "reason": shown.decision.reason,
        "chain": [_link(link, shown.decision) for link in shown.decision.chain],
        "scope": _scope(shown.decision, shown.message),
        "explanation_html": _html(_verdict(shown.decision, shown.explanation)),
        "context_html": _html(shown.report),
    }


def _link(link: Link, decision: Decision) -> Json:
    names = {PlaceKind.CHANNEL: f"#{link.place.channel}", PlaceKind.DMS: "DMs"}
    return {
        "name": names.get(link.place.kind, link.place.kind),
        "state": link.state,
        "chosen": isinstance(decision, Routed) and decision.scope.binding == link.place,
    }


def _verdict(decision: Decision, explanation: str) -> str:
    """The explanation, less what the page draws by itself: the outcome and the chain."""
    return explanation.partition("\n\n")[0].removeprefix(f"Refused ({decision.reason}): ")


def _scope(decision: Decision, message: Message) -> Json | None:
    if not isinstance(decision, Routed):
        return None
    scope = decision.scope
    owners = f"{PEOPLE[message.author].name}’s own"
    return {
        "compartment": owners if scope.compartment.owner else scope.compartment.name,
        "profile": scope.profile.name,
        "version": scope.profile.version,
    }


def _html(markdown: str) -> str:
    return with_names(to_html(markdown))


def _without_functions(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """An option may carry the function that completes it."""
    return {name: value for name, value in fields if not callable(value)}
