"""The `/bulkhead` commands, as Discord registers them.

It is written as JSON because `discord.app_commands` reads options from a function's signature,
and ours are data.
"""

from collections.abc import Sequence
from typing import Any

from discord import AppCommandOptionType as OptionType
from discord import AppCommandType
from tenacity import retry, retry_if_exception_type

from bulkhead.adapters.commands import ROOT, CommandSpec, Option
from bulkhead.adapters.discord import asking
from bulkhead.adapters.discord.components import clip
from bulkhead.adapters.discord.connection import Connection
from bulkhead.adapters.discord.failures import BACKOFF
from bulkhead.adapters.errors import OutcomeUnknown, RateLimited
from bulkhead.adapters.retrying import no_sooner_than_told, warn
from bulkhead.adapters.slash_names import stands_alone

Json = dict[str, Any]

_MAX_DESCRIPTION = 100
_IN_SERVERS, _IN_THE_BOTS_DM = 0, 1
_INSTALLED_IN_A_SERVER = 0


def command_trees(specs: Sequence[CommandSpec]) -> list[Json]:
    """Everyone is offered every verb: the gateway checks rights each time one is used."""
    listed = [spec for spec in specs if spec.listed]
    main = {"name": ROOT, "description": "Use and manage the assistant"}
    trees: list[Json] = [
        main | {"options": _first_words([spec for spec in listed if not stands_alone(spec.verb)])}
    ]
    for node in _first_words([spec for spec in listed if stands_alone(spec.verb)]):
        del node["type"]
        trees.append(node | {"name": f"{ROOT}-{node['name']}"})
    where = {
        "contexts": [_IN_SERVERS, _IN_THE_BOTS_DM],
        # An install on a person's account would reach servers that the bot never joined.
        "integration_types": [_INSTALLED_IN_A_SERVER],
    }
    trees.append({"name": asking.NAME, "type": AppCommandType.message.value})
    return [tree | where for tree in trees]


def _first_words(specs: Sequence[CommandSpec]) -> list[Json]:
    children: list[Json] = []
    groups: dict[str, list[Json]] = {}
    for spec in specs:
        group, _, word = spec.verb.rpartition(" ")
        if group and group not in groups:
            groups[group] = []
            node = _node(OptionType.subcommand_group, group, f"Commands for {group}")
            children.append(node | {"options": groups[group]})
        siblings = groups[group] if group else children
        siblings.append(_subcommand(word, spec))
    return children


@retry(
    retry=retry_if_exception_type((RateLimited, OutcomeUnknown)),
    wait=no_sooner_than_told(BACKOFF),
    before_sleep=warn("discord.commands_not_registered"),
)
async def register(connection: Connection, specs: Sequence[CommandSpec]) -> None:
    """Replace the application's global commands. Raises `Rejected`, and outlasts other trouble."""
    payload: list[Any] = command_trees(specs)
    async with connection.writing() as client:
        assert client.application_id is not None
        await client.http.bulk_upsert_global_commands(client.application_id, payload)


def _subcommand(name: str, spec: CommandSpec) -> Json:
    required_first = sorted(spec.options, key=lambda option: not option.required)
    options = [_option(option) for option in required_first]
    return _node(OptionType.subcommand, name, spec.help) | {"options": options}


def _option(option: Option) -> Json:
    node = _node(OptionType.string, option.name, option.help) | {"required": option.required}
    if option.choices:
        node["choices"] = [{"name": choice, "value": choice} for choice in option.choices]
    elif option.completes:
        node["autocomplete"] = True
    return node


def _node(kind: OptionType, name: str, description: str) -> Json:
    return {"type": kind.value, "name": name, "description": clip(description, _MAX_DESCRIPTION)}
