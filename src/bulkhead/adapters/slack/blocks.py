"""The JSON of the bot's messages, buttons and forms."""

import json
from collections.abc import Sequence

from bulkhead.adapters.commands import Button, Field, Form, Reply
from bulkhead.adapters.markdown import render
from bulkhead.adapters.protocol import Appearance
from bulkhead.adapters.slack.markdown import SLACK
from bulkhead.adapters.slack.wire import Json
from bulkhead.routing.envelopes import Address

NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}
"""A preview fetches a link without a click, carrying off whatever the model put in it."""

BUTTONS_BLOCK = "buttons-in:"
"""Followed by the thread, which a click on an ephemeral message may not name."""

FIELD_ACTION = "text"

_POST_EVENT = "bulkhead_post"
_BUTTON_LABEL = 75
_CHOICE_LABEL = 75
_PICKER_CHOICES = 100
_FORM_TITLE = 24
_INPUT_LENGTH = 3000


def metadata(key: str) -> Json:
    return {"event_type": _POST_EVENT, "event_payload": {"key": key}}


def key_of(raw: Json) -> str | None:
    """The inverse of `metadata`, for a message read back."""
    mark = raw.get("metadata") or {}
    key: str | None = (mark.get("event_payload") or {}).get("key")
    return key if mark.get("event_type") == _POST_EVENT else None


def message(piece: str, buttons: Sequence[Button], at: Address, rich: Sequence[Json] = ()) -> Json:
    """The content of one message. `piece` is already rendered, and `rich` is shown in its place."""
    if not buttons:
        return {"text": piece, "blocks": list(rich)} if rich else {"text": piece}
    # Without `verbatim`, Slack would look for mentions in the text again.
    text = {"type": "mrkdwn", "text": piece, "verbatim": True}
    section = [{"type": "section", "text": text}] if piece else []
    actions = {
        "type": "actions",
        "block_id": BUTTONS_BLOCK + (at.thread or ""),
        "elements": [_button(button, number) for number, button in enumerate(buttons)],
    }
    return {"text": piece, "blocks": [*(rich or section), actions]}


def appearance(wanted: Appearance | None) -> Json:
    """It needs the scope `chat:write.customize`."""
    fields = {"username": wanted.name, "icon_url": wanted.picture} if wanted else {}
    return {name: value for name, value in fields.items() if value}


def messages(reply: Reply, at: Address) -> list[Json]:
    """As many as its text needs, with the buttons under the last."""
    *first, last = render(reply.text, SLACK) or [""]
    ending = [message(last, reply.buttons, at)] if last or reply.buttons else []
    return [message(piece, (), at) for piece in first] + ending


def without_buttons(raw: Json) -> Json:
    """The content of a message that Slack sent back with a click."""
    blocks = [block for block in raw.get("blocks", ()) if block["type"] != "actions"]
    kept = {name: raw[name] for name in ("text", "metadata") if name in raw}
    return kept | {"blocks": blocks}


def modal(form: Form, at: Address, response_url: str | None) -> Json:
    """A submission names no channel, so the form keeps where it was opened."""
    origin = {"address": str(at), "action": form.action, "response_url": response_url}
    return {
        "type": "modal",
        "callback_id": "form",
        "private_metadata": json.dumps(origin),
        "title": _label(form.title, _FORM_TITLE),
        "submit": _label("Save"),
        "close": _label("Cancel"),
        "blocks": [_input(field) for field in form.fields],
    }


def fits_modal(form: Form) -> bool:
    """Cutting a longer value short would lose its end when the form is saved."""
    return all(len(field.value) <= _INPUT_LENGTH for field in form.fields)


def _button(button: Button, number: int) -> Json:
    element = {
        "type": "button",
        "action_id": f"button-{number}",
        "text": _label(button.label, _BUTTON_LABEL),
        "value": button.action,
    }
    return element | {"style": "primary"} if button.primary else element


def _input(field: Field) -> Json:
    is_picker = 0 < len(field.choices) <= _PICKER_CHOICES
    return {
        "type": "input",
        "block_id": field.name,
        "label": _label(field.label),
        "optional": not field.required,
        "element": _picker(field) if is_picker else _text_box(field),
    }


def _picker(field: Field) -> Json:
    options = {
        choice.value: {"text": _label(choice.label, _CHOICE_LABEL), "value": choice.value}
        for choice in field.choices
    }
    element: Json = {
        "type": "static_select",
        "action_id": FIELD_ACTION,
        "options": [*options.values()],
    }
    return element | {"initial_option": options[field.value]} if field.value in options else element


def _text_box(field: Field) -> Json:
    element = {
        "type": "plain_text_input",
        "action_id": FIELD_ACTION,
        "multiline": field.multiline and not field.choices,
        "max_length": min(field.max_length, _INPUT_LENGTH),
    }
    if field.value:
        element["initial_value"] = field.value
    return element


def _label(text: str, limit: int = 2000) -> Json:
    shown = text if len(text) <= limit else text[: limit - 1] + "…"
    return {"type": "plain_text", "text": shown, "emoji": False}
