"""Whom OpenClaw admits, and where. Where its versions differ, this takes the narrower reading."""

from dataclasses import dataclass
from typing import Any

from bulkhead.adapters.wording import one_of
from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.operations.importers.folder import sequence, table, unused
from bulkhead.gateway.operations.importers.rules import (
    EVERYONE,
    PLATFORMS,
    Admission,
    is_channel,
    is_person,
    is_space,
    listed,
    refused,
)
from bulkhead.routing.bindings import Admit
from bulkhead.routing.ids import ChannelId, Platform
from bulkhead.routing.places import Place, PlaceKind, Space

DEFAULT_ACCOUNT = "default"

_ANY = "*"
_SETTINGS = ("enabled", "accounts", "defaultAccount", "groupPolicy", "guilds", "channels")
_DM_SETTINGS = ("dmPolicy", "allowFrom", "dm")
_ENTRY_FIELDS = ("enabled", "allow", "users", "roles", "requireMention", "tools", "toolsBySender")
_PREFIXES = ("discord:", "slack:", "user:", "role:")
_TOOLS_WE_LACK = ("exec", "process", "browser", "canvas", "gateway", "web_search", "web_fetch")
_NO_IDS = "its allowlist has no id"

_Table = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Account:
    """The one bot, on one platform, whose place Bulkhead takes."""

    name: str
    default: str
    own: _Table
    root: _Table

    @property
    def settings(self) -> _Table:
        return self.root | self.own


class OpenClawAdmission:
    def __init__(self, channels: _Table, wanted: str | None, notes: list[str]) -> None:
        self._channels, self._notes = channels, notes
        self._entries: dict[Space, _Table] = {}
        self.accounts = {platform: self._account(platform, wanted) for platform in PLATFORMS}
        if wanted and wanted.lower() not in [each.name for each in self.accounts.values()]:
            raise BadFile("--account: neither Slack nor Discord has an account of that name")
        if others := unused(channels, [*PLATFORMS, "defaults"]):
            notes.append(f"Left out these channels, which Bulkhead does not serve: {others}.")
        notes.append("People whom OpenClaw admitted by pairing alone are not carried over.")

    def channels(self, space: Space) -> list[ChannelId]:
        return [ChannelId(key) for key in self._entries_in(space) if _is_id(space, key)]

    def at(self, place: Place) -> Admission:
        platform = place.space.platform
        account = self.accounts[platform]
        if platform not in self._channels:
            return refused(f"there is no `channels.{platform}`")
        if not (_is_enabled(account.root) and _is_enabled(account.own)):
            return refused(f"`channels.{platform}` is not enabled")
        if place.kind is PlaceKind.DMS:
            return self._in_dms(platform, account)
        usual = table(self._channels.get("defaults"), "channels.defaults")
        policy = (usual | account.settings).get("groupPolicy", "allowlist")
        if policy not in ("open", "allowlist"):
            return refused("`groupPolicy` is neither `open` nor `allowlist`")
        outer = self._outer(place.space)
        if outer is None and (policy == "allowlist" or account.settings.get("guilds")):
            return refused("its server's id is not in `guilds`")
        entries = self._entries_in(place.space)
        if entries:
            return self._by_entry(place, outer or {}, entries)
        if platform is Platform.SLACK and policy == "allowlist":
            return refused("it is not in `channels`")
        return self._admission(platform, outer or {})

    def _by_entry(self, place: Place, outer: _Table, entries: _Table) -> Admission:
        platform, own = place.space.platform, entries.get(place.channel or "")
        by_name = [e for key, e in entries.items() if key != _ANY and not _is_id(place.space, key)]
        if own is None and _ANY not in entries:
            return refused("its id is not in `channels`")
        if own is None and by_name:
            return refused("`channels` has an entry by name, which may be its own. Write the id")
        if own is None:
            return self._admission(platform, outer | entries[_ANY])
        if platform is Platform.DISCORD:
            return self._admission(platform, outer | own)
        # On Slack, a field that an entry lacks comes from one by name, and then from `*`.
        if any(
            not _is_enabled(e | own) or (e.get("users") and "users" not in own) for e in by_name
        ):
            return refused("`channels` has an entry by name, which may restrict it. Write the id")
        return self._admission(platform, outer | entries.get(_ANY, {}) | own)

    def _admission(self, platform: Platform, entry: _Table) -> Admission:
        if not _is_enabled(entry):
            return refused("it is disabled in `channels`")
        if limits_tools(entry.get("tools")) or entry.get("toolsBySender"):
            return refused("it has a tool policy of its own. Bind it, and then run `tools limit`")
        users, roles = sequence(entry.get("users"), "users"), sequence(entry.get("roles"), "roles")
        if platform is Platform.SLACK and roles:
            return refused("Slack has no `roles`")
        senders = self._senders(platform, users, roles) if users or roles else EVERYONE
        return Admission(senders, _NO_IDS, needs_mention=entry.get("requireMention") is not False)

    def _in_dms(self, platform: Platform, account: Account) -> Admission:
        policies, allowed = [], []
        for scope in (account.own, account.root):
            older = table(scope.get("dm"), "dm")
            if not _is_enabled(older):
                return refused("`dm` is not enabled")
            policies += [scope.get("dmPolicy"), older.get("policy")]
            allowed += [scope.get("allowFrom"), older.get("allowFrom")]
        policy = next((each for each in policies if each is not None), "pairing")
        if policy not in ("pairing", "allowlist", "open"):
            return refused("`dmPolicy` admits nobody")
        people = sequence(next((each for each in allowed if each is not None), None), "allowFrom")
        return Admission(self._senders(platform, people, []), "`allowFrom` has no id")

    def _senders(self, platform: Platform, users: list[Any], roles: list[Any]) -> Admit:
        if _ANY in users or _ANY in roles:
            return EVERYONE
        ids = [[_id(platform, entry) for entry in entries] for entries in (users, roles)]
        if not all(map(all, ids)):
            self._notes.append(
                f"Left out allowlist entries for `{platform}` that are not ids in quotes."
            )
        return listed(filter(None, ids[0]), filter(None, ids[1]))

    def _outer(self, space: Space) -> _Table | None:
        """What a channel's entry falls back on. `None` for a server that is not listed."""
        settings = self.accounts[space.platform].settings
        if space.platform is Platform.SLACK:
            return {"requireMention": settings.get("requireMention")}
        guilds = table(settings.get("guilds"), "guilds")
        has_names = any(key != _ANY and not is_space(space.platform, key) for key in guilds)
        key = space.id if space.id in guilds or has_names else _ANY
        return table(guilds[key], "guilds") if key in guilds else None

    def _entries_in(self, space: Space) -> _Table:
        if space not in self._entries:
            is_slack = space.platform is Platform.SLACK
            holder = self.accounts[space.platform].settings if is_slack else self._outer(space)
            entries = table((holder or {}).get("channels"), "channels")
            self._entries[space] = {
                _key(space, key): self._entry(space, table(entry, "channels"))
                for key, entry in entries.items()
            }
        return self._entries[space]

    def _entry(self, space: Space, entry: _Table) -> _Table:
        if others := unused(entry, _ENTRY_FIELDS):
            self._notes.append(f"Left out these settings of channels in {space}: {others}.")
        kept = {field: entry[field] for field in _ENTRY_FIELDS[2:] if entry.get(field) is not None}
        return kept | ({"enabled": _is_enabled(entry)} if entry.keys() & _ENTRY_FIELDS[:2] else {})

    def _account(self, platform: Platform, wanted: str | None) -> Account:
        where = f"channels.{platform}"
        root = table(self._channels.get(platform), where)
        written = table(root.get("accounts"), f"{where}.accounts")
        accounts = {key.strip().lower(): table(own, where) for key, own in written.items()}
        default = str(root.get("defaultAccount", DEFAULT_ACCOUNT)).strip().lower()
        if len(accounts) == 1 and not root.keys() & {"token", "botToken"}:
            (default,) = accounts
        name = wanted.lower() if wanted and wanted.lower() in accounts else default
        if accounts and name not in accounts and not root.keys() & {"token", "botToken"}:
            raise BadFile(f"{where}: say which bot to replace with --account {one_of(accounts)}")
        if name != DEFAULT_ACCOUNT:
            self._notes.append(f"On `{platform}`, only what reached account `{name}` is imported.")
        if others := unused(accounts, [name]):
            self._notes.append(f"Left out the other accounts of `{platform}`: {others}.")
        account = Account(name, default, accounts.get(name, {}), root)
        if others := unused(account.settings, [*_SETTINGS, *_DM_SETTINGS, "requireMention"]):
            self._notes.append(f"Left out these settings of `{where}`: {others}.")
        return account


def limits_tools(tools: object) -> bool:
    """Whether its policy may have withheld something that a built-in tool of ours does."""
    policy = table(tools, "tools")
    denied = [name for name in sequence(policy.get("deny"), "deny") if name not in _TOOLS_WE_LACK]
    return bool(denied or policy.get("allow") or policy.get("profile") in ("minimal", "messaging"))


def _is_enabled(settings: _Table) -> bool:
    return all(settings.get(field, True) is True for field in ("enabled", "allow"))


def _is_id(space: Space, key: str) -> bool:
    return is_channel(space.platform, key)


def _key(space: Space, written: str) -> str:
    """Slack's ids match in any case. A name such as `general` has no digit."""
    bare = written.removeprefix(f"team:{space.id}:").removeprefix("channel:")
    meant = bare.upper() if bare[1:2].isdigit() else bare
    return meant if _is_id(space, meant) else written


def _id(platform: Platform, entry: object) -> str | None:
    if not isinstance(entry, str):
        return None
    bare = entry.strip().strip("<@!&>")
    for prefix in _PREFIXES:
        bare = bare.removeprefix(prefix)
    return bare if is_person(platform, bare) else None
