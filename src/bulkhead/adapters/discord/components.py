"""Buttons and forms. Each carries its address and action in its id, and so outlives a restart."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, cast

import discord
from discord.utils import MISSING

from bulkhead.adapters.commands import Button, Field, Form, Reply
from bulkhead.adapters.discord.addresses import address_of
from bulkhead.adapters.discord.markdown import DISCORD
from bulkhead.adapters.markdown import render
from bulkhead.routing.envelopes import Address

_CUSTOM_ID = re.compile(r"([0-9]{0,20}):([0-9]{1,20}):(.*)", re.DOTALL)
_MAX_BUTTONS = 25
_MAX_BUTTON_LABEL = 80
_MAX_CHOICES = 25
_MAX_CHOICE_LABEL = 100
_MAX_FIELDS = 5
_MAX_FORM_LABEL = 45
_MAX_FIELD_TEXT = 4000


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def custom_id(at: Address, action: str) -> str:
    return f"{at.space or ''}:{at.channel}:{action}"


def read_custom_id(text: str, here: Address) -> tuple[Address, str]:
    """Where a button or form acts, and its action.

    Only a private message acts away from where it is shown, from a DM into a server. Any other id
    is not of our making, and is passed on whole, as a command that nobody knows.
    """
    if parts := _CUSTOM_ID.fullmatch(text):
        space, channel, action = parts.groups()
        at = address_of(int(space) if space else None, int(channel))
        if at == here or (here.space is None and at.space is not None):
            return at, action
    return here, text


def view_of(buttons: Sequence[Button], at: Address) -> discord.ui.View:
    """For the `view` argument of discord.py, which takes `MISSING` to mean no buttons."""
    if not buttons:
        return cast(discord.ui.View, MISSING)
    view = discord.ui.View(timeout=None)
    for button in buttons[:_MAX_BUTTONS]:
        style = discord.ButtonStyle.primary if button.primary else discord.ButtonStyle.secondary
        label = clip(button.label, _MAX_BUTTON_LABEL)
        view.add_item(
            discord.ui.Button(label=label, style=style, custom_id=custom_id(at, button.action))
        )
    view.stop()  # Or discord.py would keep it for ever, to call back.
    return view


def pages_of(reply: Reply, at: Address) -> Iterator[tuple[str, discord.ui.View]]:
    """The messages that show a reply, with its buttons under the last."""
    *earlier, last = render(reply.text, DISCORD) or ["Done."]
    for text in earlier:
        yield text, view_of((), at)
    yield last, view_of(reply.buttons, at)


def modal_of(form: Form, at: Address) -> discord.ui.Modal | None:
    """`None` if it does not fit: a field cut short would lose text when it is submitted."""
    too_long = any(len(f.value) > min(f.max_length, _MAX_FIELD_TEXT) for f in form.fields)
    if too_long or len(form.fields) > _MAX_FIELDS:
        return None
    title = clip(form.title, _MAX_FORM_LABEL)
    modal = discord.ui.Modal(title=title, custom_id=custom_id(at, form.action))
    for field in form.fields:
        box = _picker(field) if 0 < len(field.choices) <= _MAX_CHOICES else _text_box(field)
        modal.add_item(discord.ui.Label(text=clip(field.label, _MAX_FORM_LABEL), component=box))
    modal.stop()
    return modal


def _picker(field: Field) -> discord.ui.Select[Any]:
    options = [
        discord.SelectOption(
            label=clip(choice.label, _MAX_CHOICE_LABEL),
            value=choice.value,
            default=choice.value == field.value,
        )
        for choice in field.choices
    ]
    return discord.ui.Select(
        custom_id=field.name,
        options=options,
        required=field.required,
        min_values=int(field.required),
    )


def _text_box(field: Field) -> discord.ui.TextInput[Any]:
    is_long = field.multiline and not field.choices
    return discord.ui.TextInput(
        custom_id=field.name,
        style=discord.TextStyle.paragraph if is_long else discord.TextStyle.short,
        default=field.value or None,
        required=field.required,
        max_length=min(field.max_length, _MAX_FIELD_TEXT),
    )
