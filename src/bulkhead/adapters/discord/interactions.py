"""Reads a command, a button or a form, and answers it privately within Discord's three seconds."""

import asyncio
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from typing import Any

import discord
import structlog
from discord.app_commands import Choice

from bulkhead.adapters.commands import Invocation, Reply, Via
from bulkhead.adapters.discord.addresses import address_of
from bulkhead.adapters.discord.asking import ACTION, Asking
from bulkhead.adapters.discord.components import modal_of, pages_of, read_custom_id
from bulkhead.adapters.discord.failures import describe
from bulkhead.adapters.discord.messages import plain_mentions
from bulkhead.adapters.protocol import Receiver
from bulkhead.routing.ids import UserId

log = structlog.get_logger()

PATIENCE_SECONDS = 2.0
"""What the gateway may take before Discord must hear something."""

_MAX_CHOICES = 25
_MAX_CHOICE_LENGTH = 100


Json = Mapping[str, Any]

_NESTING = (
    discord.AppCommandOptionType.subcommand.value,
    discord.AppCommandOptionType.subcommand_group.value,
)


async def answer(interaction: discord.Interaction, receiver: Receiver, asking: Asking) -> None:
    invocation = read_invocation(interaction)
    if invocation is None:
        return
    if interaction.type is discord.InteractionType.autocomplete:
        await _suggest(interaction, invocation, receiver)
        return
    is_question = invocation.line.startswith(ACTION)
    work = asking.answer(interaction, invocation) if is_question else receiver.command(invocation)
    await _show(interaction, invocation, await _run(interaction, work))


async def _suggest(
    interaction: discord.Interaction, invocation: Invocation, receiver: Receiver
) -> None:
    """Suggestions cannot be deferred, so late ones are none."""
    found: list[str] = []
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            found = await receiver.complete(invocation, focused_option(interaction))
    fitting = [text for text in found if 0 < len(text) <= _MAX_CHOICE_LENGTH]
    choices = [Choice(name=text, value=text) for text in fitting[:_MAX_CHOICES]]
    await interaction.response.autocomplete(choices)


async def _run(interaction: discord.Interaction, work: Coroutine[Any, Any, Reply]) -> Reply:
    async with asyncio.TaskGroup() as group:
        command = group.create_task(work)
        await asyncio.wait([command], timeout=PATIENCE_SECONDS)
        if not command.done():
            await _defer(interaction)
    return command.result()


async def _defer(interaction: discord.Interaction) -> None:
    try:
        # Without "thinking", the original response stays the message that has the buttons.
        await interaction.response.defer(ephemeral=True, thinking=interaction.message is None)
    except Exception as error:
        # The command is under way, and must not be cut off half done.
        log.warning("discord.defer_failed", interaction=interaction.id, cause=describe(error))


async def _show(interaction: discord.Interaction, invocation: Invocation, reply: Reply) -> None:
    response = interaction.response
    # Only a first response can open a form, and one form cannot open another.
    can_open_form = not response.is_done() and invocation.via is not Via.FORM
    if reply.form and can_open_form and (modal := modal_of(reply.form, invocation.address)):
        await response.send_modal(modal)
        return
    if reply.spends_buttons and interaction.message:
        await _remove_buttons(interaction)
    for text, view in pages_of(reply, invocation.address):
        if response.is_done():
            await interaction.followup.send(text, view=view, ephemeral=True, suppress_embeds=True)
        else:
            await response.send_message(text, view=view, ephemeral=True, suppress_embeds=True)


async def _remove_buttons(interaction: discord.Interaction) -> None:
    with suppress(discord.NotFound):  # The message may have been deleted meanwhile.
        if interaction.response.is_done():
            await interaction.edit_original_response(view=None)
        else:
            await interaction.response.edit_message(view=None)


def read_invocation(interaction: discord.Interaction) -> Invocation | None:
    """`None` for a kind of interaction that we never offer."""
    if interaction.channel_id is None:
        return None
    here = address_of(interaction.guild_id, interaction.channel_id)
    user = UserId(str(interaction.user.id))
    data: Json = interaction.data or {}
    match interaction.type:
        case discord.InteractionType.application_command if "target_id" in data:
            line = f"{ACTION}{data['target_id']}"
            return Invocation(address=here, user=user, via=Via.SLASH, line=line)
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
    """Each text box or picker comes inside its label."""
    boxes = [label["component"] for label in data["components"] if "component" in label]
    return {box["custom_id"]: box.get("value") or "".join(box.get("values", ())) for box in boxes}
