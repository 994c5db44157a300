"""Reads a slash command, a pressed button or a submitted form."""

from collections.abc import Mapping
from typing import Any

import discord

from bulkhead.adapters.commands import Invocation, Via
from bulkhead.adapters.discord.addresses import address_of
from bulkhead.adapters.discord.components import read_custom_id
from bulkhead.adapters.discord.messages import plain_mentions
from bulkhead.routing.ids import UserId

Json = Mapping[str, Any]

_NESTING = (
    discord.AppCommandOptionType.subcommand.value,
    discord.AppCommandOptionType.subcommand_group.value,
)


def read_invocation(interaction: discord.Interaction) -> Invocation | None:
    """`None` for a kind of interaction that we never offer."""
    if interaction.channel_id is None:
        return None
    here = address_of(interaction.guild_id, interaction.channel_id)
    user = UserId(str(interaction.user.id))
    data: Json = interaction.data or {}
    match interaction.type:
        case discord.InteractionType.application_command | discord.InteractionType.autocomplete:
            verb, options = _verb_and_options(data)
            values = {option["name"]: plain_mentions(str(option["value"])) for option in options}
            return Invocation(address=here, user=user, via=Via.SLASH, line=verb, values=values)
        case discord.InteractionType.component:
            at, action = read_custom_id(data["custom_id"], here)
            return Invocation(address=at, user=user, via=Via.BUTTON, line=action)
        case discord.InteractionType.modal_submit:
            at, action = read_custom_id(data["custom_id"], here)
            return Invocation(
                address=at, user=user, via=Via.FORM, line=action, values=_fields(data)
            )
    return None


def focused_option(interaction: discord.Interaction) -> str:
    """The option that is being typed."""
    _, options = _verb_and_options(interaction.data or {})
    return next((str(option["name"]) for option in options if option.get("focused")), "")


def _verb_and_options(data: Json) -> tuple[str, list[Json]]:
    _, _, first_word = data.get("name", "").partition("-")
    words = [first_word] if first_word else []
    options = data.get("options", [])
    while options and options[0]["type"] in _NESTING:
        words.append(options[0]["name"])
        options = options[0].get("options", [])
    return " ".join(words), options


def _fields(data: Json) -> dict[str, str]:
    """Each text box comes inside its label."""
    boxes = [label["component"] for label in data["components"] if "component" in label]
    return {box["custom_id"]: box["value"] for box in boxes}
