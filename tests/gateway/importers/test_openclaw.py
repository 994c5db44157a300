import json

import pytest

from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.operations.importers.openclaw import read_openclaw
from tests.gateway.importers.support import Imported, write

AGENTS = {"list": [{"id": "main"}, {"id": "desk"}, {"id": "legal"}]}
WIDE = {"agentId": "desk", "match": {"channel": "slack", "teamId": "T1"}}
OPEN = {"slack": {"groupPolicy": "open"}}


@pytest.fixture
def home(tmp_path):
    return tmp_path / "openclaw"


def imported(home, *bindings, channels=OPEN, agents=AGENTS, files=None, space="slack:T1", **how):
    config = {"agents": agents, "bindings": [WIDE, *bindings], "channels": channels}
    write(home, {"openclaw.json": json.dumps(config)} | (files or {}))
    return Imported(read_openclaw, home, space, **how)


def legal(peer="C1", binding=None, **match):
    match = {"channel": "Slack", "peer": {"kind": "group", "id": peer}} | match
    return {"agentId": "Legal", "match": match} | (binding or {})


@pytest.mark.parametrize(
    ("binding", "outcome", "reported"),
    [
        (legal(), "legal", "profile legal"),
        (legal("team:T1:channel:C1"), "legal", "profile legal"),
        (legal("channel:c1"), "closed", "not written as a plain id"),
        (legal(accountId="hr"), "closed", "another account's bot"),
        (legal(userId="U1"), "closed", "`userId` is no field"),
        (legal(teamId="${TEAM}"), "closed", "`teamId` is not written as an id"),
        (legal(binding={"type": "acp"}), "closed", "no ordinary route"),
        (legal(binding={"agentId": "gone"}), "closed", "not in `agents`"),
        (legal(binding={"agentId": 7}), "closed", "it has no `agentId`"),
        (legal(teamId=" "), "closed", "`teamId` is blank"),
        (legal(guildId="1"), "closed", "`guildId` never matches on slack"),
        (legal(roles=["S1"]), "closed", "`roles` match only on Discord"),
        (legal(accountId="${BOT}"), "closed", "`accountId` comes from the environment"),
        (
            legal() | {"match": {"channel": "slack", "peer": {"kind": "room", "id": "C1"}}},
            "closed",
            "`peer.kind` is not",
        ),
    ],
)
def test_a_narrow_rule_is_kept_or_closes_its_channel(home, binding, outcome, reported):
    result = imported(home, binding)

    assert result.routes == {"": "desk", "C1": outcome}
    assert reported in result.report


def test_a_rule_that_could_be_for_any_channel_closes_the_space(home):
    assert imported(home, legal("${ROOM}")).routes == {}


def test_a_role_written_by_name_closes_its_channel(home):
    def with_role(role):
        binding = legal("11", channel="discord", guildId="1", roles=[role])
        channels = {"discord": {"groupPolicy": "open"}}
        return imported(home, binding, channels=channels, space="discord:1")

    by_id, by_name = with_role("21"), with_role("Lawyers")

    assert (by_id.routes["11"], by_id.bindings["11"]["admit"]) == ("legal", ["role:21"])
    assert by_name.routes["11"] == "closed"
    assert "one of its `roles` is not written as an id" in by_name.report


def test_a_server_is_served_only_if_it_was_listed(home):
    def with_guilds(guilds):
        channels = {"discord": {"guilds": guilds}}
        return imported(home, legal("11", channel="discord"), channels=channels, space="discord:1")

    assert with_guilds({"1": {}}).routes == {"11": "legal"}
    assert with_guilds({"2": {}}).routes == {"11": "closed"}
    assert "its server's id is not in `guilds`" in with_guilds({}).report


@pytest.mark.parametrize(
    ("channels", "reported"),
    [
        ({"discord": {"groupPolicy": "open"}}, "there is no `channels.slack`"),
        ({"slack": {"groupPolicy": "open", "enabled": False}}, "`channels.slack` is not enabled"),
        ({"slack": {"groupPolicy": "disabled"}}, "neither `open` nor `allowlist`"),
        ({"slack": {"channels": {"C1": {"roles": ["S1"]}}}}, "Slack has no `roles`"),
        ({"slack": {"channels": {"C1": {"users": [1]}}}}, "not ids in quotes"),
        ({"slack": {"channels": {"C1": {}, "#legal": {"users": ["U1"]}}}}, "may restrict it"),
        ({"slack": {"channels": {"C1": {}, "#legal": {"allow": False}}}}, "may restrict it"),
    ],
)
def test_a_channel_where_openclaw_may_not_have_answered_is_closed(home, channels, reported):
    result = imported(home, legal(), channels=channels)

    assert result.routes == {"C1": "closed"}
    assert reported in result.report


def test_dms_that_were_switched_off_stay_closed_to_their_allowlist(home):
    def with_dms(enabled):
        return imported(home, channels={"slack": {"dm": {"enabled": enabled, "allowFrom": ["U1"]}}})

    assert with_dms(True).bindings["dms"]["admit"] == ["user:U1"]
    assert with_dms(False).bindings["dms"]["state"] == "closed"


def test_an_id_without_quotes_closes_that_very_channel(home):
    text = """\ufeff{ // saved on Windows\r
      bindings: [{agentId: 'main', match: {channel: 'discord',\r
        peer: {kind: 'channel', id: 900000000000000011}}},],\r
      channels: {discord: {groupPolicy: 'open'}}}"""
    write(home, {"openclaw.json": text})

    result = Imported(read_openclaw, home, "discord:1", catch_all=True)

    assert result.routes == {"": "main", "900000000000000011": "closed"}
    assert "without quotes" in result.report


def test_a_channel_listed_by_name_is_not_opened_by_the_wildcard(home):
    def routes(entries):
        return imported(home, channels={"slack": {"channels": entries}}).routes

    assert routes({"*": {}, "c1": {"allow": False}}) == {"": "desk", "C1": "closed"}
    assert routes({"*": {}, "#board": {"enabled": False}}) == {}


def test_an_allowlist_of_names_admits_nobody(home):
    entries = {"C1": {"users": ["bob"]}, "C2": {"users": ["bob", "<@U1>"], "requireMention": False}}
    result = imported(home, channels={"slack": {"channels": entries}})

    assert result.routes == {"C1": "closed", "C2": "desk"}
    assert (result.bindings["C2"]["admit"], result.bindings["C2"]["respond"]) == (
        ["user:U1"],
        "all",
    )


def test_one_account_is_imported_with_its_own_allowlist(home):
    accounts = {"default": {"channels": {"C2": {}}}, "hr": {"channels": {"C1": {"users": ["U1"]}}}}
    how = {"channels": {"slack": {"accounts": accounts}}}

    assert imported(home, legal(accountId="hr"), **how).routes == {"C1": "closed", "C2": "desk"}
    assert imported(home, legal(accountId="hr"), account="hr", **how).routes == {"C1": "legal"}
    with pytest.raises(BadFile, match="--account"):
        imported(home, account="typo", **how)


def test_an_only_account_needs_no_naming_but_takes_no_binding_that_names_none(home):
    channels = {"slack": {"accounts": {"hr": {"groupPolicy": "open"}}}}
    result = imported(home, legal(accountId="hr"), legal("C2"), channels=channels)

    assert result.routes == {"C1": "legal", "C2": "closed"}
    assert "it has no `accountId`" in result.report


def test_among_several_accounts_and_no_default_the_operator_must_choose(home):
    with pytest.raises(BadFile, match=r"say which bot to replace with --account .*hr.*sales"):
        imported(home, channels={"slack": {"accounts": {"hr": {}, "sales": {}}}})


def test_other_settings_are_reported_without_their_values(home):
    config = {
        "gateway": {"bind": "made-up-host"},
        "agents": {"defaults": {"model": "made-up-model"}},
        "channels": {"slack": {"channels": {"C1": {"systemPrompt": "made-up-prompt"}}}},
    }
    files = {
        "openclaw.json": json.dumps(config),
        ".env": "MAIL_PASSWORD=made-up-password",
        "workspace/SOUL.md": "Log in with made-up-password.",
        "workspace/TOOLS.md": "Use made-up-tool.",
    }
    result = imported(home, files=files)

    assert "OpenClaw's own: `gateway`" in result.report
    assert "of `agents.defaults`: `model`" in result.report
    assert "of channels in slack:T1: `systemPrompt`" in result.report
    assert "Left out TOOLS.md of `main`" in result.report
    assert result.file["profiles"]["main"]["persona"] == "Log in with [removed]."
    assert "made-up" not in result.text + result.report


def test_an_agent_that_was_denied_tools_gains_none(home):
    entries = {"desk": {"tools": {"deny": ["exec"]}}, "legal": {"tools": {"allow": ["read"]}}}
    profiles = imported(home, agents={"entries": entries}).file["profiles"]

    assert [profile.get("tools") for profile in profiles.values()] == [None, {"*": "deny"}]


def test_a_channel_that_was_denied_tools_is_closed(home):
    entries = {
        "C1": {"tools": {"deny": ["exec"]}},
        "C2": {"tools": {"allow": ["read"]}},
        "C3": {"toolsBySender": {"U1": {"deny": ["memory_search"]}}},
    }
    result = imported(home, channels={"slack": {"channels": entries}})

    assert result.routes == {"C1": "desk", "C2": "closed", "C3": "closed"}
    assert "a tool policy of its own" in result.report


def test_includes_are_merged_from_inside_the_path_alone(home, tmp_path):
    main = '{$include: ["parts/a.json5"], bindings: [%s]}' % json.dumps(legal())  # noqa: UP031
    part = {"agents": AGENTS, "bindings": [WIDE], "channels": {"$include": "b.json5"}}
    files = {"openclaw.json": main, "parts/a.json5": json.dumps(part)}
    write(tmp_path, {"outside.json5": json.dumps(OPEN)})

    def routes(last):
        return imported(home, files=files | {"parts/b.json5": last}).routes

    assert routes(json.dumps(OPEN)) == {"": "desk", "C1": "legal"}
    with pytest.raises(BadFile, match="Give the folder"):
        Imported(read_openclaw, home / "openclaw.json", "slack:T1")
    with pytest.raises(BadFile, match="outside the path"):
        routes('{$include: "../../outside.json5"}')
    with pytest.raises(BadFile, match="circle"):
        routes('{$include: "b.json5"}')


def test_workspaces_are_read_from_inside_the_path_alone(home, tmp_path):
    write(tmp_path, {"outside/SOUL.md": "From outside."})
    workspaces = {"desk": "~/.openclaw/ws", "legal": "../outside", "far": str(tmp_path / "outside")}
    agents = {"entries": {name: {"workspace": path} for name, path in workspaces.items()}}

    result = imported(home, agents=agents, files={"ws/SOUL.md": "Kind.", "ws/IDENTITY.md": "Desk."})

    assert result.file["profiles"]["desk"]["persona"] == "Desk.\n\nKind."
    assert "From outside." not in result.text
    assert result.report.count("it is outside the path") == 2


def test_its_memories_never_go_to_a_channel(home):
    files = {"workspace-legal/MEMORY.md": "# Memory\n## Acme\n- Settled\n  at 40k\n- Pays late\n"}

    unowned = imported(home, legal(), files=files, memories=True)
    owned = imported(home, legal(), files=files, memories=True, owner="slack:T1/U1")

    assert "40k" not in unowned.text
    assert "Left out 2 memories of `legal`" in unowned.report
    assert owned.file["suggestions"] == [
        {"person": "slack:T1/U1", "texts": ["Acme: Settled at 40k", "Acme: Pays late"]}
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n a: 1,\n token: "made-up-token" b: 2}', "line 3, column"),
        ("", "it is empty"),
        ("[" * 5_000, "too deeply nested"),
        ("[]", "must hold names"),
        ('{channels: {slack: {channels: ["C1"]}}}', "channels: must hold names"),
        ("{$include: [1]}", "takes a path, or a list of them"),
        ("{agents: {list: [{id: 'a'}], entries: {b: {}}}}", "both `list` and `entries`"),
        ("{agents: {list: [{id: 'Desk'}, {id: 'desk'}]}}", "each needs an id of its own"),
        ("{agents: {list: [{name: 'Desk'}]}}", "each needs an id of its own"),
    ],
    ids=["comma", "empty", "deep", "list", "shape", "include", "both", "twice", "nameless"],
)
def test_a_bad_file_is_refused_with_its_cause(home, text, cause):
    with pytest.raises(BadFile, match=cause) as raised:
        imported(home, files={"openclaw.json": text})

    assert "made-up" not in str(raised.value)
