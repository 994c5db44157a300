"""Reads a Hermes Agent home: its routes and its profiles."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from bulkhead.gateway.operations.importers import texts
from bulkhead.gateway.operations.importers.folder import Folder, sequence, table, unused
from bulkhead.gateway.operations.importers.hermes_admission import HermesAdmission, is_on
from bulkhead.gateway.operations.importers.rules import (
    PLATFORMS,
    Agent,
    Rule,
    Source,
    is_channel,
    is_person,
    is_space,
    is_thread,
    listed,
)
from bulkhead.gateway.services.secrets.recognising import credentials_in
from bulkhead.routing.ids import Platform

_DEFAULT = "default"
_PROFILE = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_RESERVED = ("hermes", "test", "tmp", "root", "sudo")
_WEIGHTS = {"guild_id": 2, "chat_id": 4, "thread_id": 8, "user_id": 16}
_FIELDS = ("name", "platform", "profile", "bot_profile", "enabled", *_WEIGHTS)
_REMARKS = ("comment", "description", "note", "notes", "label")
_ROUTING = ("profile_routes", "multiplex_profiles", "multiplex_profile_allowlist")
_SLACK_DM = re.compile(r"D[A-Z0-9]+")


def read_hermes(path: Path, notes: list[str]) -> Source:
    folder = Folder(path, "config.yaml", notes)
    config = table(folder.yaml(folder.config), folder.config.name)
    gateway = table(config.get("gateway"), "gateway")
    env = folder.variables(folder.home / ".env") if folder.has(folder.home / ".env") else {}
    routes, multiplexing, allowlist = (
        gateway.get(name) if config.get(name) is None else config[name] for name in _ROUTING
    )
    if config.get("profile_routes") is not None and gateway.get("profile_routes"):
        notes.append("Left out `gateway.profile_routes`: the top-level list replaces it.")
    rules = [
        rule
        for number, route in enumerate(sequence(routes, "profile_routes"), start=1)
        for rule in _rules_of(route, f"route {number}", notes)
    ]
    rules = [_if_served(rule, folder, allowlist) for rule in rules]
    if not is_on(env.get("GATEWAY_MULTIPLEX_PROFILES"), is_on(multiplexing, False)):
        problem = "`multiplex_profiles` is off, unless Hermes's environment turned it on"
        rules = [rule.doubtful(problem) for rule in rules]
    rules += [
        Rule(label="the default profile", platform=platform, profile=_DEFAULT, rank=-1)
        for platform in PLATFORMS
    ]
    others = unused(config, [*_ROUTING, *PLATFORMS, "gateway", "platforms"])
    if others := ", ".join(filter(None, [others, unused(gateway, [*_ROUTING, "platforms"])])):
        notes.append(f"Left out these settings, which are Hermes's own: {others}.")
    admission = HermesAdmission(config, env, notes)
    credentials = {*credentials_in(config), *credentials_in(env)}
    names = [rule.profile for rule in rules if rule.profile]
    names += filter(_PROFILE.fullmatch, folder.names_in(folder.home / "profiles"))
    agents = {name: _agent(folder, name, credentials, notes) for name in dict.fromkeys(names)}
    return Source(
        name="Hermes",
        rules=rules,
        admission=admission.at,
        listed_channels=admission.channels,
        agents=agents,
        credentials=credentials,
    )


def _rules_of(route: object, label: str, notes: list[str]) -> list[Rule]:
    if not isinstance(route, dict):
        notes.append(f"Left out {label}: it has no fields, so Hermes skips it.")
        return []
    if isinstance(route.get("name"), str) and route["name"]:
        label += f" ({route['name']})"
    written = route.get("platform")
    meant = written.strip().lower() if isinstance(written, str) else ""
    if meant not in PLATFORMS:
        notes.append(f"Left out {label}: its platform is neither Slack nor Discord.")
        return []
    name = route.get("profile")
    name = str(name).strip().lower() if isinstance(name, str | int) else ""
    rule = Rule(
        label=label,
        platform=Platform(meant),
        profile=name,
        rank=sum(weight for field, weight in _WEIGHTS.items() if _id(route.get(field))),
    )
    rule = _located(rule, route)
    if route.get("bot_profile") not in (None, "", _DEFAULT):
        rule = rule.doubtful("it is for another profile's bot, and Bulkhead is one bot")
    if strange := unused(route, [*_FIELDS, *_REMARKS]):
        rule = rule.refusing(f"Hermes ignores {strange}, so it matched more than it says")
    if not _PROFILE.fullmatch(name) or name in _RESERVED:
        rule = replace(rule, profile=None).dormant("it has no valid `profile`, so Hermes skips it")
    elif written != meant:
        rule = rule.dormant(f"Hermes matches `platform` only as `{meant}`")
    elif not route.get("enabled", True):
        rule = rule.dormant("it is disabled")
    if rule.platform is Platform.DISCORD and rule.channel and not (rule.space or rule.thread):
        as_dm = replace(rule, label=f"{label} in DMs", channel=None, in_channels=False, in_dms=True)
        return [rule, as_dm.doubtful("with no `guild_id`, its `chat_id` may be somebody's DM")]
    return [rule]


def _located(rule: Rule, route: dict[Any, Any]) -> Rule:
    platform = rule.platform
    space, chat, thread, user = (_id(route.get(field)) for field in _WEIGHTS)
    for field in _WEIGHTS:
        if field in route and not _id(route[field]):
            rule = rule.refusing(f"its `{field}` is blank, so it matched more than it says")
    if isinstance(route.get("thread_id"), float) and not is_thread(platform, thread):
        thread = f"{route['thread_id']:.6f}"
        rule = rule.dormant("its `thread_id` has no quotes, so it lost its last zeros")
    if user and is_person(platform, user):
        rule = replace(rule, senders=listed([user]))
    elif user:
        rule = _unreadable(rule, "user_id", user)
    if space and is_space(platform, space):
        rule = replace(rule, space=space, in_dms=platform is Platform.SLACK)
    elif space:
        rule = _unreadable(rule, "guild_id", space)
    if platform is Platform.SLACK and _SLACK_DM.fullmatch(chat):
        return replace(rule, in_channels=False).doubtful("it names one DM, and DMs bind together")
    if chat and is_channel(platform, chat):
        rule = replace(rule, channel=chat)
    elif chat:
        rule = _unreadable(rule, "chat_id", chat)
    return _in_thread(rule, thread) if thread else rule


def _in_thread(rule: Rule, thread: str) -> Rule:
    if not is_thread(rule.platform, thread):
        return _unreadable(rule, "thread_id", thread)
    if rule.channel not in (None, thread):
        return replace(rule, thread=thread)
    problem = "it names a thread without its channel. Give the channel as `chat_id`"
    if rule.platform is Platform.DISCORD:
        return replace(rule, channel=thread).refusing(problem)
    return rule.doubtful(problem)


def _unreadable(rule: Rule, field: str, value: str) -> Rule:
    if "${" in value:
        return rule.doubtful(f"its `{field}` comes from the environment. Write the id itself")
    return rule.dormant(f"its `{field}` is not an id, so it never matched")


def _id(value: object) -> str:
    if isinstance(value, dict | list):
        return "?"
    return "" if value is None else str(value)


def _if_served(rule: Rule, folder: Folder, allowlist: object) -> Rule:
    if rule.profile in (None, _DEFAULT) or rule.is_dormant:
        return rule
    profiles = folder.home / "profiles"
    if folder.has(profiles) and not folder.has(profiles / str(rule.profile)):
        return rule.refusing(f"there is no folder profiles/{rule.profile}")
    allowed = [_id(name).strip().lower() for name in sequence(allowlist, _ROUTING[-1])]
    if allowlist is not None and rule.profile not in allowed:
        return rule.refusing(f"its profile is not in `{_ROUTING[-1]}`")
    return rule


def _agent(folder: Folder, name: str, credentials: set[str], notes: list[str]) -> Agent:
    home = folder.home if name == _DEFAULT else folder.home / "profiles" / name
    if folder.is_whole and not folder.holds(home):
        notes.append(f"Left out profiles/{name}: it leads outside the path that was given.")
    if name != _DEFAULT and folder.has(home / "config.yaml"):
        notes.append(f"Left out profiles/{name}/config.yaml: its model and tools are Hermes's own.")
    if name != _DEFAULT and folder.has(home / ".env") and folder.holds(home / ".env"):
        credentials.update(credentials_in(folder.variables(home / ".env")))
        notes.append(f"Left out profiles/{name}/.env, with any bot and allowlist of its own.")
    shared, private = (
        texts.entries_between_signs(folder.optional_text(home / "memories" / file))
        for file in ("MEMORY.md", "USER.md")
    )
    return Agent(
        persona=texts.persona_from(folder, [home / "SOUL.md"], notes),
        shared_memories=shared,
        private_memories=private,
    )
