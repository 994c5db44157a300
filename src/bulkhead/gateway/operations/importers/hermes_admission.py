"""Whom Hermes admits, and where. Where its versions differ, this takes the narrower reading."""

from functools import cache
from typing import Any

from bulkhead.adapters.wording import counted
from bulkhead.gateway.operations.importers.folder import table, unused
from bulkhead.gateway.operations.importers.rules import (
    EVERYONE,
    NOBODY,
    PLATFORMS,
    Admission,
    is_channel,
    is_person,
    listed,
    refused,
)
from bulkhead.routing.bindings import Admit
from bulkhead.routing.ids import ChannelId, Platform
from bulkhead.routing.places import Place, PlaceKind, Space

_ANY = "*"
_CHANNEL_LISTS = (
    "allowed_channels",
    "ignored_channels",
    "free_response_channels",
    "require_mention_channels",
)
_PEOPLE_LISTS = ("allowed_users", "allow_from", "allowed_roles")
_SWITCHES = ("enabled", "extra", "disable_dms", "require_mention", "allow_all_users")
_WORDS = dict.fromkeys(("true", "1", "yes", "on"), True)
_WORDS |= dict.fromkeys(("false", "0", "no", "off"), False)


def is_on(value: object, otherwise: bool) -> bool:
    if not isinstance(value, str | int):
        return otherwise
    return _WORDS.get(str(value).strip().lower(), otherwise)


class HermesAdmission:
    def __init__(self, config: dict[Any, Any], env: dict[str, str], notes: list[str]) -> None:
        self._gates = {platform: _Gate(platform, config, env, notes) for platform in PLATFORMS}
        notes.append("People whom Hermes admitted by pairing alone are not carried over.")

    def at(self, place: Place) -> Admission:
        return self._gates[place.space.platform].at(place)

    def channels(self, space: Space) -> list[ChannelId]:
        gate = self._gates[space.platform]
        named = [entry for name in _CHANNEL_LISTS for each in gate.lists(name) for entry in each]
        return [ChannelId(entry) for entry in named if is_channel(space.platform, entry)]


class _Gate:
    def __init__(
        self, platform: Platform, config: dict[Any, Any], env: dict[str, str], notes: list[str]
    ) -> None:
        self._platform, self._env, self._notes = platform, env, notes
        gateway = table(config.get("gateway"), "gateway")
        parents = [config, gateway]
        parents += [table(parent.get("platforms"), "platforms") for parent in (config, gateway)]
        self._sections = [table(parent.get(platform), platform) for parent in parents]
        self._sections += [table(each.get("extra"), f"{platform}.extra") for each in self._sections]
        for section in self._sections:
            if others := unused(section, [*_CHANNEL_LISTS, *_PEOPLE_LISTS, *_SWITCHES]):
                notes.append(f"Left out these settings of `{platform}`: {others}.")
        self.lists = cache(self._lists)
        self._senders = self._read_senders()
        ignored = {entry for each in self.lists("ignored_channels") for entry in each}
        self._ignores_unknown = any(not is_channel(platform, entry) for entry in ignored)

    def at(self, place: Place) -> Admission:
        senders = self._senders
        if not all(is_on(each.get("enabled"), True) for each in self._sections):
            return refused(f"`{self._platform}` is not enabled")
        if senders == NOBODY:
            return refused("its allowlist has no id")
        if place.kind is PlaceKind.DMS:
            if any(is_on(value, True) for value in self._values("disable_dms")):
                return refused("`disable_dms` is on")
            if senders and senders.roles:
                senders = listed(senders.people)
            return Admission(senders, "a role admits nobody to DMs")
        ids = {place.channel, place.thread}
        if self._ignores_unknown:
            return refused("`ignored_channels` has an entry that is no id, and may mean it")
        if any(ids & each for each in self.lists("ignored_channels")):
            return refused("it is in `ignored_channels`")
        wildcard = {_ANY} if self._platform is Platform.DISCORD else set()
        if not all((ids | wildcard) & each for each in self.lists("allowed_channels")):
            return refused("it is not in `allowed_channels`")
        return Admission(senders, needs_mention=self._needs_mention(ids | wildcard))

    def _needs_mention(self, ids: set[Any]) -> bool:
        if any(ids & each for each in self.lists("require_mention_channels")):
            return True
        free = self.lists("free_response_channels")
        if free and all(ids & each for each in free):
            return False
        return any(is_on(value, True) for value in self._values("require_mention") or [True])

    def _read_senders(self) -> Admit | None:
        """The environment comes before the file."""
        people = next(iter(self.lists("allowed_users") + self.lists("allow_from")), set())
        roles: set[str] = set()
        if self._platform is Platform.DISCORD:
            roles = next(iter(self.lists("allowed_roles")), roles)
        # Discord's adapter checks its own lists before the gateway's is reached.
        is_in_env = bool(self._env.get(f"{self._platform.upper()}_ALLOWED_USERS"))
        shared = _entries(self._env.get("GATEWAY_ALLOWED_USERS"))
        if self._platform is Platform.SLACK and shared:
            people = (people if is_in_env else set()) | shared
        elif not (people or roles):
            people = shared
        if _ANY in people:
            return EVERYONE
        if people or roles:
            return listed(self._ids(people), self._ids(roles))
        switches = self._values("allow_all_users") or [self._env.get("GATEWAY_ALLOW_ALL_USERS")]
        return EVERYONE if all(is_on(value, False) for value in switches) else None

    def _ids(self, entries: set[str]) -> set[str]:
        bare = {entry.removeprefix("user:").strip("<@!>") for entry in entries}
        ids = {entry for entry in bare if is_person(self._platform, entry)}
        if dropped := len(bare - ids):
            self._notes.append(
                f"Left out {counted(dropped, 'allowlist entry', 'allowlist entries')} "
                f"for `{self._platform}`: only its ids can be admitted."
            )
        return ids

    def _lists(self, name: str) -> list[set[str]]:
        return list(filter(None, map(_entries, self._values(name))))

    def _values(self, name: str) -> list[object]:
        values = [self._env.get(f"{self._platform}_{name}".upper())]
        values += [section.get(name) for section in self._sections]
        return [value for value in values if value not in (None, "")]


def _entries(value: object) -> set[str]:
    """From a list, or from text with commas, in which a list may be written out."""
    items = value if isinstance(value, list) else [] if value is None else [value]
    text = ",".join("?" if isinstance(item, dict | list) else str(item) for item in items)
    if text.startswith("["):
        text = text.strip("[]").replace('"', "")
    return {entry.strip() for entry in text.split(",") if entry.strip()}
