"""Reads an OpenClaw home: its includes, agents and workspaces."""

import re
from functools import reduce
from pathlib import Path
from typing import Any

from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.operations.importers import texts
from bulkhead.gateway.operations.importers.folder import Folder, sequence, table, unused
from bulkhead.gateway.operations.importers.openclaw_admission import OpenClawAdmission, limits_tools
from bulkhead.gateway.operations.importers.openclaw_bindings import agent_id, rule_of
from bulkhead.gateway.operations.importers.rules import PLATFORMS, Agent, Rule, Source
from bulkhead.gateway.services.secrets.recognising import credentials_in

_INCLUDE = "$include"
_DEEPEST_INCLUDE = 10
_MOST_INCLUDES = 200
_HOME = re.compile(r"~[/\\]\.openclaw(?:[/\\]|$)")
_PERSONA_FILES = ("IDENTITY.md", "SOUL.md", "AGENTS.md")


def read_openclaw(path: Path, notes: list[str], account: str | None = None) -> Source:
    folder = Folder(path, "openclaw.json", notes)
    config = table(_Includes(folder).load(folder.config), folder.config.name)
    section = table(config.get("agents"), "agents")
    entries = _entries(section)
    default = _default(section, entries)
    admission = OpenClawAdmission(table(config.get("channels"), "channels"), account, notes)
    rules = []
    for number, binding in enumerate(sequence(config.get("bindings"), "bindings"), start=1):
        label = f"binding {number}"
        if rule := rule_of(table(binding, label), label, admission.accounts, notes):
            is_known = rule.profile is None or rule.profile in entries or rule.is_dormant
            rules.append(rule if is_known else rule.refusing("its agent is not in `agents`"))
    if default:
        rules += [
            Rule(label="the default agent", platform=platform, profile=default, rank=-1)
            for platform in PLATFORMS
        ]
    if others := unused(config, ["agents", "bindings", "channels"]):
        notes.append(f"Left out these settings, which are OpenClaw's own: {others}.")
    defaults = table(section.get("defaults"), "agents.defaults")
    if others := unused(defaults, ["workspace"]):
        notes.append(f"Left out these settings of `agents.defaults`: {others}.")
    agents = {}
    for name, entry in entries.items():
        usual = defaults.get("workspace", "workspace") if name == default else f"workspace-{name}"
        workspace = _workspace(folder, entry.get("workspace", usual))
        denies_tools = any(limits_tools(each.get("tools")) for each in (entry, config))
        agents[name] = _agent(folder, name, entry, workspace, denies_tools, notes)
    credentials = set(credentials_in(config))
    if folder.has(folder.home / ".env") and folder.holds(folder.home / ".env"):
        credentials.update(credentials_in(folder.variables(folder.home / ".env")))
    return Source(
        name="OpenClaw",
        rules=rules,
        admission=admission.at,
        listed_channels=admission.channels,
        agents=agents,
        credentials=credentials,
    )


class _Includes:
    """One that cannot be read stops the import, since it may hold a restriction."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._loaded = 0

    def load(self, path: Path, depth: int = 0) -> Any:
        self._loaded += 1
        if depth > _DEEPEST_INCLUDE or self._loaded > _MOST_INCLUDES:
            raise self._folder.fault(path, "there are too many includes, or they form a circle")
        return self._expand(self._folder.json5(path), path, depth)

    def _expand(self, value: Any, path: Path, depth: int) -> Any:
        if isinstance(value, list):
            return [self._expand(item, path, depth) for item in value]
        if not isinstance(value, dict):
            return value
        own = {k: self._expand(item, path, depth) for k, item in value.items() if k != _INCLUDE}
        if _INCLUDE not in value:
            return own
        names = value[_INCLUDE] if isinstance(value[_INCLUDE], list) else [value[_INCLUDE]]
        if not all(isinstance(name, str) for name in names):
            raise self._folder.fault(path, f"`{_INCLUDE}` takes a path, or a list of them")
        parts = [self.load(path.parent / name.replace("\\", "/"), depth + 1) for name in names]
        return reduce(_merged, [*parts, own] if own else parts, {})


def _merged(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, list) and isinstance(later, list):
        return earlier + later
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {key: _merged(earlier.get(key), item) for key, item in later.items()}
    return later


def _entries(section: dict[str, Any]) -> dict[str, dict[str, Any]]:
    older = [table(entry, "agents.list") for entry in sequence(section.get("list"), "agents.list")]
    newer = table(section.get("entries"), "agents.entries")
    if older and newer:
        raise BadFile("agents: it has both `list` and `entries`. Keep one")
    entries: dict[str, dict[str, Any]] = {}
    for written, entry in [*newer.items(), *((entry.get("id"), entry) for entry in older)]:
        name = agent_id(written)
        if name is None or name in entries:
            raise BadFile("agents: each needs an id of its own, in quotes")
        entries[name] = table(entry, f"agents.entries.{name}")
    return entries or {"main": {}}


def _default(section: dict[str, Any], entries: dict[str, dict[str, Any]]) -> str | None:
    if len(entries) > 1 and section.get("ownership") == "explicit":
        return None
    marked = [name for name, entry in entries.items() if entry.get("default") is True]
    has_fallback = marked or len(entries) == 1 or section.get("list")
    return (marked or list(entries))[0] if has_fallback else None


def _workspace(folder: Folder, written: object) -> Path | None:
    """The folder that was given stands for `~/.openclaw`, wherever it has been copied to."""
    if not isinstance(written, str):
        return None
    relative = _HOME.sub("", written.strip()).replace("\\", "/")
    if re.match(r"~|\$|[A-Za-z]:", relative) or not folder.holds(folder.home / relative):
        return None
    return folder.home / relative


def _agent(
    folder: Folder,
    name: str,
    entry: dict[str, Any],
    workspace: Path | None,
    denies_tools: bool,
    notes: list[str],
) -> Agent:
    if others := unused(entry, ["id", "default", "workspace"]):
        notes.append(f"Left out these settings of agent `{name}`: {others}.")
    if workspace is None:
        if folder.is_whole:
            notes.append(f"Left out the workspace of `{name}`: it is outside the path given.")
        return Agent(denies_tools=denies_tools)
    if folder.has(workspace / "TOOLS.md"):
        notes.append(f"Left out TOOLS.md of `{name}`: it describes OpenClaw's own tools.")
    daily = [day for day in folder.names_in(workspace / "memory") if day.endswith(".md")]
    files = ["USER.md", "MEMORY.md", *(f"memory/{day}" for day in reversed(daily))]
    memories = [
        memory
        for file in files
        for memory in texts.entries_of_markdown(folder.optional_text(workspace / file))
    ]
    return Agent(
        persona=texts.persona_from(folder, [workspace / file for file in _PERSONA_FILES], notes),
        denies_tools=denies_tools,
        private_memories=memories,  # OpenClaw keeps them out of groups.
    )
