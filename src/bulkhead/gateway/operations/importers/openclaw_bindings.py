"""Reads one of OpenClaw's bindings as a rule."""

import re
from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum
from typing import Any

from bulkhead.gateway.operations.importers.folder import sequence, table, unused
from bulkhead.gateway.operations.importers.openclaw_admission import DEFAULT_ACCOUNT, Account
from bulkhead.gateway.operations.importers.rules import (
    PLATFORMS,
    Rule,
    is_channel,
    is_person,
    is_space,
    listed,
)
from bulkhead.routing.ids import Platform

_MATCH_FIELDS = ("channel", "accountId", "peer", "guildId", "teamId", "roles")
_SPACE_FIELDS = {Platform.SLACK: "teamId", Platform.DISCORD: "guildId"}
_GRID = re.compile(r"team:(\w+):channel:(\w+)")


class _Tier(IntEnum):
    ANY_ACCOUNT = 0
    ACCOUNT = 1
    SPACE = 2
    SPACE_AND_ROLES = 3
    ANY_PEER = 4
    PEER = 5
    ACP = 6


def agent_id(written: object) -> str | None:
    if not isinstance(written, str):
        return None
    return re.sub(r"[^a-z0-9_-]+", "-", written.strip().lower()).strip("-")[:64] or None


def rule_of(
    binding: dict[str, Any], label: str, accounts: Mapping[Platform, Account], notes: list[str]
) -> Rule | None:
    match = table(binding.get("match"), f"{label}: match")
    written = _text(match.get("channel")).lower()
    if written not in PLATFORMS:
        notes.append(f"Left out {label}: its channel is neither Slack nor Discord.")
        return None
    platform, agent = Platform(written), agent_id(binding.get("agentId"))
    peer = table(match.get("peer"), f"{label}: peer")
    roles = sequence(match.get("roles"), f"{label}: roles")
    rule = Rule(
        label=f"{label} ({agent})" if agent else label,
        platform=platform,
        profile=agent,
        problem="" if agent else "it has no `agentId`",
        rank=_tier(match, peer, roles),
    )
    rule = _in_space(rule, match)
    if roles:
        rule = _with_roles(rule, [_text(role) for role in roles])
    if "peer" in match:
        rule = _with_peer(rule, peer)
    rule = _for_account(rule, _text(match.get("accountId")).lower(), accounts[platform])
    ids = [match.get("guildId", ""), match.get("teamId", ""), peer.get("id", ""), *roles]
    if not all(isinstance(each, str) for each in ids):
        rule = rule.refusing("OpenClaw rejects an id without quotes. Add them")
    if strange := unused(match, _MATCH_FIELDS):
        rule = rule.refusing(f"{strange} is no field of `match`")
    if binding.get("type", "route") != "route":
        rule = replace(rule, rank=_Tier.ACP).refusing("its `type` is no ordinary route")
    if "session" in binding:
        notes.append(f"Left out `session` of {rule.label}: each conversation has its own here.")
    return rule


def _tier(match: dict[str, Any], peer: dict[str, Any], roles: list[Any]) -> _Tier:
    if peer:
        return _Tier.ANY_PEER if _text(peer.get("id")) == "*" else _Tier.PEER
    if match.get("guildId") or match.get("teamId"):
        return _Tier.SPACE_AND_ROLES if roles else _Tier.SPACE
    return _Tier.ANY_ACCOUNT if _text(match.get("accountId")) == "*" else _Tier.ACCOUNT


def _in_space(rule: Rule, match: dict[str, Any]) -> Rule:
    for platform, field in _SPACE_FIELDS.items():
        space = _text(match.get(field))
        if field in match and not space:
            rule = rule.refusing(f"its `{field}` is blank, so it matched more than it says")
        elif space and platform is not rule.platform:
            rule = rule.dormant(f"`{field}` never matches on {rule.platform}")
        elif is_space(platform, space):
            rule = replace(rule, space=space, in_dms=platform is Platform.SLACK)
        elif space:
            rule = rule.doubtful(f"its `{field}` is not written as an id")
    return rule


def _with_roles(rule: Rule, roles: list[str]) -> Rule:
    if rule.platform is not Platform.DISCORD:
        return rule.dormant("`roles` match only on Discord")
    rule = replace(rule, in_dms=False)
    if all(is_person(rule.platform, role) for role in roles):
        return replace(rule, senders=listed(roles=roles))
    return rule.doubtful("one of its `roles` is not written as an id")


def _with_peer(rule: Rule, peer: dict[str, Any]) -> Rule:
    kind, written = _text(peer.get("kind")).lower(), _text(peer.get("id"))
    is_direct = kind in ("direct", "dm")
    if is_direct:
        rule = replace(rule, in_channels=False)
    elif kind in ("group", "channel"):
        rule = replace(rule, in_dms=False)
    else:
        rule = rule.refusing("its `peer.kind` is not `direct`, `group` or `channel`")
    if written == "*":
        return rule
    grid = _GRID.fullmatch(written)
    if grid and is_space(rule.platform, grid[1]) and rule.space in (None, grid[1]):
        rule, written = replace(rule, space=grid[1]), grid[2]
    # Some versions take `channel:c1` for `C1`, and some match nothing with it.
    meant = written.rpartition(":")[2].upper()
    if is_direct and is_person(rule.platform, meant):
        rule = replace(rule, senders=listed([meant]))
    elif not is_direct and is_channel(rule.platform, meant):
        rule = replace(rule, channel=meant)
    else:
        meant = ""
    is_plain = meant and meant == written
    return rule if is_plain else rule.doubtful("its `peer.id` is not written as a plain id")


def _for_account(rule: Rule, written: str, account: Account) -> Rule:
    if written in ("*", account.name):
        return rule
    if "${" in written:
        return rule.doubtful("its `accountId` comes from the environment")
    if not written and account.name == account.default == DEFAULT_ACCOUNT:
        return rule
    if not written and account.name in (account.default, DEFAULT_ACCOUNT):
        return rule.doubtful("it has no `accountId`, and versions differ on whose it then is")
    return rule.dormant("it is for another account's bot, and Bulkhead is one bot. See --account")


def _text(value: object) -> str:
    """Python reads every digit of an id without quotes, so its place can still be closed."""
    return "" if value is None else str(value).strip()
