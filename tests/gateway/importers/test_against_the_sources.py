"""Random set-ups, routed by a small model of each source and by the real resolver.

The models follow each source's documented rules, and share no code with the importers.
"""

import json
import random
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple

import pytest
import yaml

from bulkhead.gateway.operations.importers.hermes import read_hermes
from bulkhead.gateway.operations.importers.openclaw import read_openclaw
from bulkhead.gateway.services.resolution.facts import load_facts
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.decisions import FirstUse
from bulkhead.routing.resolve import resolve
from bulkhead.routing.routes import find_route
from tests.gateway.importers.support import Imported, location_of, member, tried, write

SET_UPS = 20
AGENTS = ["red", "green", "blue"]


class Ids(NamedTuple):
    """The last of each list is never named in a set-up."""

    platform: str
    spaces: list
    channels: list
    threads: list
    users: list
    roles: list


SLACK = Ids(
    "slack", ["T1", "T2"], ["C1", "C2", "C9"], ["1700000000.000101"], ["U1", "U2", "U9"], []
)
DISCORD = Ids("discord", ["1", "2"], ["11", "12", "19"], ["21"], ["31", "32", "39"], ["41", "42"])


class Message(NamedTuple):
    space: str
    channel: str | None
    thread: str | None
    user: str
    roles: tuple


def messages(ids):
    places = [(None, None), *product(ids.channels, [None]), (ids.channels[0], ids.threads[0])]
    holdings = [(), *((role,) for role in ids.roles), tuple(ids.roles)]
    for (channel, thread), user, roles in product(places, ids.users, dict.fromkeys(holdings)):
        yield Message(ids.spaces[0], channel, thread, user, roles)


def some(rng, chance, **choices):
    return {name: rng.choice(options) for name, options in choices.items() if rng.random() < chance}


def channel_like(ids):
    """On Discord a thread's id can stand wherever a channel's can."""
    return ids.channels[:-1] * 2 + (ids.threads if ids is DISCORD else [])


def hermes_set_up(rng, ids):
    routes = [
        {"platform": ids.platform, "profile": rng.choice(AGENTS)}
        | some(rng, 0.6, guild_id=ids.spaces[:1] * 3 + ids.spaces, chat_id=channel_like(ids))
        | some(rng, 0.25, thread_id=ids.threads, user_id=ids.users[:-1])
        | some(rng, 0.08, enabled=[False, "false"], bot_profile=["red"], profile=["root"])
        for _ in range(rng.randint(1, 5))
    ]
    lists = [[each] for each in channel_like(ids)] + [ids.channels[:-1]]
    section = some(rng, 0.2, allowed_channels=lists, ignored_channels=lists)
    config = {"multiplex_profiles": rng.random() < 0.9, "profile_routes": routes}
    env = {"USERS": rng.choice(["*", "*", ids.users[0], ",".join(ids.users[:2])])}
    env |= some(rng, 0.3 if ids.roles else 0, ROLES=ids.roles)
    return config | {ids.platform: section}, env


def hermes_routes(config, env, ids, m):
    section, here = config[ids.platform], {m.channel, m.thread if ids is DISCORD else None} - {None}
    by_role = m.channel and env.get("ROLES") in m.roles
    if not (by_role or {"*", m.user} & set(env["USERS"].split(","))):
        return None
    if here & set(section.get("ignored_channels", [])):
        return None
    if here and not here & set(section.get("allowed_channels", here)):
        return None
    facts = {
        "guild_id": {m.space} if m.channel or ids is SLACK else set(),
        "chat_id": here,
        "thread_id": {m.thread},
        "user_id": {m.user},
    }
    matching = [
        route
        for route in config["profile_routes"]
        if config["multiplex_profiles"] and route.get("enabled", True)
        if route["profile"] != "root" and "bot_profile" not in route
        if all(route[field] in values for field, values in facts.items() if field in route)
    ]

    def weight(route):
        return sum(2 << bit for bit, field in enumerate(facts) if field in route)

    return max(matching, key=weight, default={"profile": "default"})["profile"]


def openclaw_set_up(rng, ids):
    peers = [{"kind": "channel", "id": each} for each in [*channel_like(ids), "*"]]
    peers += [{"kind": "direct", "id": each} for each in [ids.users[0], "*"]]
    space = {"teamId" if ids is SLACK else "guildId": ids.spaces[:1] * 3 + ids.spaces}
    bindings = [
        {
            "agentId": rng.choice([*AGENTS * 3, "gone"]),
            "match": {"channel": ids.platform}
            | some(rng, 0.6, peer=peers, **space)
            | some(rng, 0.2, accountId=["*", "default", "other"])
            | some(rng, 0.3 if ids.roles else 0, roles=[ids.roles[:1], ids.roles[1:], ids.roles]),
        }
        for _ in range(rng.randint(1, 5))
    ]

    def entry():
        limits = some(rng, 0.25, users=[ids.users[:1], ids.users[:2], ["*"]])
        return limits | some(rng, 0.2 if ids.roles else 0, roles=[ids.roles[:1]])

    keys = rng.sample([*dict.fromkeys(channel_like(ids)), "*"], rng.randint(0, 3))
    channels = {key: entry() | some(rng, 0.3, enabled=[True, False]) for key in keys}
    section = some(rng, 0.7, groupPolicy=["open", "allowlist"], allowFrom=[["*"], ids.users[:2]])
    section |= some(rng, 0.4, dmPolicy=["allowlist", "disabled"])
    if ids is SLACK:
        section["channels"] = channels
    else:
        section["guilds"] = {rng.choice([ids.spaces[0], "*"]): entry() | {"channels": channels}}
    agents = {"list": [{"id": name} for name in AGENTS]} | some(rng, 0.3, ownership=["explicit"])
    return {"agents": agents, "bindings": bindings, "channels": {ids.platform: section}}


def openclaw_admits(section, ids, m):
    if m.channel is None:
        allowed = {"*", m.user} & set(section.get("allowFrom", []))
        return section.get("dmPolicy") != "disabled" and allowed
    outer = section if ids is SLACK else next(iter(section["guilds"].values()))
    entries = outer["channels"]
    found = [entries[key] for key in (m.thread, m.channel, "*") if key in entries]
    if not found and (entries or (ids is SLACK and section.get("groupPolicy") != "open")):
        return False
    layers = found if ids is SLACK else [*found[:1], outer]
    enabled, users, roles = (
        next((layer[field] for layer in layers if field in layer), default)
        for field, default in [("enabled", True), ("users", []), ("roles", [])]
    )
    return enabled and (not users + roles or {"*", m.user, *m.roles} & {*users, *roles})


def openclaw_routes(config, ids, m):
    if not openclaw_admits(config["channels"][ids.platform], ids, m):
        return None
    in_space = m.space if m.channel or ids is SLACK else None
    kind = "channel" if m.channel else "direct"
    peers = [m.thread if ids is DISCORD else None, m.channel or m.user, "*"]

    def tier(match):
        space = match.get("guildId") or match.get("teamId")
        if match.get("accountId") == "other" or space not in (None, in_space):
            return None
        if "roles" in match and not (m.channel and set(match["roles"]) & set(m.roles)):
            return None
        if peer := match.get("peer"):
            return peers.index(peer["id"]) if peer["kind"] == kind and peer["id"] in peers else None
        if space:
            return 3 if "roles" in match else 4
        return 6 if match.get("accountId") == "*" else 5

    matching = [each for each in config["bindings"] if tier(each["match"]) is not None]
    if not matching:
        return None if "ownership" in config["agents"] else AGENTS[0]
    agent = min(matching, key=lambda each: tier(each["match"]))["agentId"]
    return agent if agent in AGENTS else None


def hermes(rng, ids, folder):
    config, env = hermes_set_up(rng, ids)
    lines = [f"{ids.platform.upper()}_ALLOWED_{name}={value}" for name, value in env.items()]
    write(folder, {"config.yaml": yaml.dump(config), ".env": "\n".join(lines)})
    return read_hermes, lambda message: hermes_routes(config, env, ids, message)


def openclaw(rng, ids, folder):
    config = openclaw_set_up(rng, ids)
    write(folder, {"openclaw.json": json.dumps(config)})
    return read_openclaw, lambda message: openclaw_routes(config, ids, message)


def our_routing(tx, space):
    """The real resolver, with each place's facts loaded once for all its senders."""
    store = tx.tenant(tx.tenants.named("moved").id)
    names = {profile.id: profile.name for profile in store.profiles.all()}

    @cache
    def facts_at(channel, thread):
        here = location_of("/".join(filter(None, [space, channel or "dms", thread])))
        return load_facts(tx, Presence(here, None))

    def routes(message):
        facts = facts_at(message.channel, message.thread)
        # Once it has admitted a stranger, it asks for them to be made a person.
        admitted = resolve(replace(facts, speaker=member(message.user, message.roles)))
        if not isinstance(admitted, FirstUse):
            return None, None
        route = find_route(facts.location.chain, facts.bindings)
        return names[route.nearest.profile], route.supplier.compartment or route.slot

    return routes


@pytest.mark.parametrize("ids", [SLACK, DISCORD], ids=["slack", "discord"])
@pytest.mark.parametrize("source", [hermes, openclaw])
def test_each_message_goes_where_it_went_or_is_refused(database, tmp_path, source, ids):
    outcomes = Counter()
    for seed in range(SET_UPS):
        read, routes = source(random.Random(seed), ids, tmp_path / "source")
        space = f"{ids.platform}:{ids.spaces[0]}"
        imported = Imported(read, tmp_path / "source", space, catch_all=seed % 4 > 0)
        holders = {}
        with tried(database, imported.text) as tx:
            ours = our_routing(tx, space)
            for message in messages(ids):
                before, (after, compartment) = routes(message), ours(message)
                assert after in (before, None), (seed, message, imported.text)
                assert holders.setdefault(compartment, after) == after or not compartment, seed
                outcomes["served before"] += before is not None
                outcomes["served"] += after is not None

    # Refusing everything would pass the rest.
    assert outcomes["served"] > outcomes["served before"] / 2, outcomes
