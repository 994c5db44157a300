"""Reads a slash command, a click or a submitted form. Pure."""

import json
from dataclasses import dataclass

from bulkhead.adapters.commands import Invocation, Via
from bulkhead.adapters.grants import Installation
from bulkhead.adapters.slack.blocks import BUTTONS_BLOCK, FIELD_ACTION
from bulkhead.adapters.slack.messages import plain
from bulkhead.adapters.slack.wire import Json
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import UserId


@dataclass(frozen=True, slots=True)
class Interaction:
    """An invocation, with what Slack gave for answering it."""

    invocation: Invocation
    response_url: str | None = None
    trigger: str | None = None
    """Opens a form, within three seconds."""
    pressed: Json | None = None
    """The message under a click. Slack leaves it out when it is ephemeral."""


def read_interaction(body: Json, installation: Installation) -> Interaction | None:
    if "command" in body:
        return _read_command(body, installation)
    if body["type"] == "block_actions":
        return _read_click(body, installation)
    if body["type"] == "view_submission":
        return _read_form(body, installation)
    return None


def _read_command(body: Json, installation: Installation) -> Interaction:
    invocation = Invocation(
        address=installation.address(body["channel_id"]),
        user=UserId(body["user_id"]),
        via=Via.SLASH,
        line=plain(body.get("text") or "", installation.bot_user),
    )
    return Interaction(invocation, body.get("response_url"), body.get("trigger_id"))


def _read_click(body: Json, installation: Installation) -> Interaction:
    action, container = body["actions"][0], body["container"]
    _, ours, thread = action.get("block_id", "").partition(BUTTONS_BLOCK)
    invocation = Invocation(
        address=installation.address(
            container["channel_id"], thread if ours else container.get("thread_ts")
        ),
        user=UserId(body["user"]["id"]),
        via=Via.BUTTON,
        line=action.get("value", ""),
    )
    pressed = None if container.get("is_ephemeral") else body["message"]
    return Interaction(invocation, body.get("response_url"), body.get("trigger_id"), pressed)


def _read_form(body: Json, installation: Installation) -> Interaction | None:
    view = body["view"]
    if not view.get("private_metadata"):
        return None
    origin = json.loads(view["private_metadata"])
    address = Address.parse(origin["address"])
    if not installation.holds(address):
        return None
    fields = view["state"]["values"]
    invocation = Invocation(
        address=address,
        user=UserId(body["user"]["id"]),
        via=Via.FORM,
        line=origin["action"],
        values={name: _value(field[FIELD_ACTION]) for name, field in fields.items()},
    )
    return Interaction(invocation, origin["response_url"], body.get("trigger_id"))


def _value(state: Json) -> str:
    """Of a picker or a text box. One that was left empty is null."""
    return (state.get("selected_option") or state).get("value") or ""
