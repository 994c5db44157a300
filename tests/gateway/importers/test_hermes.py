import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.operations.importers.hermes import read_hermes
from bulkhead.gateway.operations.importers.rules import EVERYONE
from tests.gateway.importers.support import Imported, profile_at, tried, write

TOKEN = "xoxb-0000-made-up-for-this-test"
OPEN = "SLACK_ALLOWED_USERS=*\nDISCORD_ALLOWED_USERS=*"
CONFIG = """\
multiplex_profiles: yes  # a comment
profile_routes:
  - {platform: slack, guild_id: T1, profile: office}
  - {platform: discord, guild_id: 900000000000000001, profile: office}
"""


@pytest.fixture
def home(tmp_path):
    return tmp_path / "hermes"


def imported(home, more="", space="slack:T1", files=None, **how):
    write(home, {"config.yaml": CONFIG + more, ".env": OPEN} | (files or {}))
    return Imported(read_hermes, home, space, **how)


@pytest.mark.parametrize(
    ("fields", "outcome", "reported"),
    [
        ("profile: ' Legal '", "legal", "profile legal"),
        ("profile: legal, enabled: 'false'", "legal", "profile legal"),
        ("profile: legal, enabled: no", "closed", "it is disabled"),
        ("profile: sudo", "closed", "no valid `profile`"),
        ("profile: legal, bot_profile: other", "closed", "another profile's bot"),
        ("profile: legal, userid: U1", "closed", "Hermes ignores `userid`"),
        ("profile: legal, thread_id: ''", "closed", "`thread_id` is blank"),
        ("profile: legal, user_id: '${BOSS}'", "closed", "comes from the environment"),
        ("profile: legal, user_id: alice", "closed", "`user_id` is not an id"),
        ("profile: legal, user_id: [U1, U2]", "closed", "`user_id` is not an id"),
        ("profile: legal, guild_id: Northwind", "closed", "`guild_id` is not an id"),
        ("profile: legal, thread_id: standup", "closed", "`thread_id` is not an id"),
    ],
)
def test_a_narrow_rule_is_kept_or_closes_its_channel(home, fields, outcome, reported):
    result = imported(home, f"  - {{platform: slack, chat_id: C1, {fields}}}")

    assert result.routes == {"": "office", "dms": "office", "C1": outcome}
    assert reported in result.report


@pytest.mark.parametrize(
    ("route", "reported"),
    [
        ("legal", "route 3: it has no fields"),
        ("{platform: slack, chat_id: '#legal', profile: legal}", "`chat_id` is not an id"),
        ("{platform: Slack, user_id: U1, profile: legal}", "matches `platform` only as `slack`"),
        ("{platform: discord, chat_id: 11, profile: legal}", "no --space is on discord"),
    ],
)
def test_a_route_that_matched_nothing_here_is_reported_and_takes_nothing(home, route, reported):
    result = imported(home, f"  - {route}")

    assert result.routes == {"": "office", "dms": "office"}
    assert reported in result.report


def test_a_route_to_a_profile_that_hermes_did_not_serve_closes_its_channel(home):
    route = "  - {platform: slack, chat_id: C1, profile: legal}\n"
    missing = imported(home, route, files={"profiles/office/SOUL.md": "Be kind."})
    write(home, {"profiles/legal/SOUL.md": "Be exact."})
    unlisted = imported(home, route + "multiplex_profile_allowlist: [office]")
    listed = imported(home, route + "multiplex_profile_allowlist: [office, Legal]")

    assert listed.routes["C1"] == "legal"
    assert missing.routes["C1"] == unlisted.routes["C1"] == "closed"
    assert "there is no folder profiles/legal" in missing.report
    assert "not in `multiplex_profile_allowlist`" in unlisted.report


def test_a_thread_is_not_served_inside_a_closed_channel(home):
    thread = "  - {platform: slack, chat_id: C1, thread_id: '1700000000.000101', profile: legal}\n"
    disabled = "  - {platform: slack, chat_id: C1, profile: legal, enabled: no}"

    assert imported(home, thread).routes["C1/1700000000.000101"] == "legal"
    result = imported(home, thread + disabled)

    assert result.routes["C1/1700000000.000101"] == "closed"
    assert "its channel is closed" in result.report


def test_routes_at_the_top_replace_those_under_gateway(home):
    older = "gateway: {profile_routes: [{platform: slack, chat_id: C1, profile: legal}]}"
    result = imported(home, older)

    assert result.routes == {"": "office", "dms": "office"}
    assert "Left out `gateway.profile_routes`" in result.report


@pytest.mark.parametrize(
    ("more", "env", "routes", "reported"),
    [
        ("slack: {enabled: false}", OPEN, {}, "`slack` is not enabled"),
        ("platforms: {slack: {enabled: 'off'}}", OPEN, {}, "`slack` is not enabled"),
        ("", "SLACK_ALLOWED_USERS=alice,bob", {}, "its allowlist has no id"),
        ("slack: {extra: {disable_dms: yes}}", OPEN, {"": "office"}, "`disable_dms` is on"),
    ],
)
def test_what_hermes_had_switched_off_stays_closed(home, more, env, routes, reported):
    result = imported(home, more, files={".env": env})

    assert result.routes == routes
    assert reported in result.report


@pytest.mark.parametrize(
    ("env", "admitted"),
    [
        ("GATEWAY_ALLOWED_USERS=U2", ["user:U2"]),
        ("# Staff\nSLACK_ALLOWED_USERS=U1\nGATEWAY_ALLOWED_USERS=U2", ["user:U1", "user:U2"]),
        ('SLACK_ALLOWED_USERS=["U1", "U2"]', ["user:U1", "user:U2"]),
    ],
)
def test_slacks_allowlist_is_joined_by_the_gateways_and_may_be_written_out(home, env, admitted):
    assert imported(home, files={".env": env}).bindings[""]["admit"] == admitted


def test_a_timestamp_that_lost_its_zeros_closes_its_thread(home):
    route = "  - {platform: slack, chat_id: C1, thread_id: %s, profile: legal}\n"
    result = imported(home, route % "1700000000.000100" + route % "1700000000.000101")

    assert result.routes["C1/1700000000.000100"] == "closed"
    assert result.routes["C1/1700000000.000101"] == "legal"


def test_a_rule_for_one_dm_closes_them_all(home):
    result = imported(home, "  - {platform: slack, chat_id: D1, profile: diary}")

    assert result.routes == {"": "office"}


def test_an_ignored_discord_thread_does_not_fall_to_its_server(home, database):
    server = "discord:900000000000000001"
    result = imported(home, "discord: {ignored_channels: [21]}", server)

    with tried(database, result.text) as tx:
        assert profile_at(tx, f"{server}/11/22") == "office"
        assert profile_at(tx, f"{server}/11/21") is None


def test_a_channel_ignored_by_name_could_be_any(home):
    result = imported(home, "slack: {ignored_channels: '#board'}")

    assert result.routes == {"dms": "office"}


def test_with_no_allowlist_nothing_is_served_until_the_operator_says_who(home, database):
    write(home, {"config.yaml": CONFIG, ".env": OPEN})
    alone = Imported(read_hermes, home / "config.yaml", "slack:T1")
    told = Imported(read_hermes, home / "config.yaml", "slack:T1", admit=EVERYONE)

    assert "--admit" in alone.report
    with tried(database, alone.text) as tx:
        assert profile_at(tx, "slack:T1/C1") is None
    with tried(database, told.text) as tx:
        assert profile_at(tx, "slack:T1/C1") == "office"


def test_the_operator_cannot_widen_an_allowlist_that_was_read(home):
    result = imported(home, files={".env": "SLACK_ALLOWED_USERS=U1, bob"}, admit=EVERYONE)

    assert result.bindings[""]["admit"] == ["user:U1"]
    assert "1 allowlist entry" in result.report


def test_the_default_profile_takes_a_space_only_when_asked(home):
    assert imported(home, space="slack:T2").routes == {}
    assert imported(home, space="slack:T2", catch_all=True).routes[""] == "default"


def test_a_channel_that_needed_no_mention_still_needs_none(home):
    result = imported(home, "slack: {free_response_channels: C1}")

    assert (result.bindings["C1"]["respond"], result.bindings[""]["respond"]) == ("all", "mention")


def test_a_channel_listed_both_ways_needs_a_mention(home):
    both = "slack: {free_response_channels: 'C1,C2', require_mention_channels: C2}"
    bindings = imported(home, both).bindings

    assert (bindings["C1"]["respond"], bindings["C2"]["respond"]) == ("all", "mention")


def test_files_saved_on_windows_give_the_same(home):
    files = {"config.yaml": CONFIG, ".env": OPEN, "profiles/office/SOUL.md": "Be kind.\nBe brief."}
    clean = imported(home, files=files)
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}

    assert clean.file["profiles"]["office"]["persona"] == "Be kind.\nBe brief."
    assert imported(home, files=saved).text == clean.text
    with pytest.raises(BadFile, match="save it as UTF-8"):
        imported(home, files={"config.yaml": CONFIG.encode("utf-16")})


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("config.yaml", f"a: 1\nb: {TOKEN}: c", 2),
        ("config.yaml", f"a: 1\n\nb: *{TOKEN}", 3),
        ("config.yaml", f"a: !{TOKEN} b", 1),
        ("config.yaml", f"a:\n\ttoken: {TOKEN}", 2),
        ("config.yaml", f"a: 1\nb: {TOKEN}\x07", 2),
        (".env", f"A=1\n\nSLACK_BOT_TOKEN='{TOKEN}", 3),
    ],
)
def test_a_syntax_error_gives_its_line_and_not_its_text(home, name, text, line):
    with pytest.raises(BadFile, match=f"{name}: line {line}:") as raised:
        imported(home, files={name: text})

    assert "made-up" not in str(raised.value)


def test_no_credential_is_copied(home):
    files = {
        ".env": f"{OPEN}\nMAIL_PASSWORD=made-up-password",
        "profiles/office/SOUL.md": f"Be kind. Use {TOKEN} and made-up-password.",
        "profiles/office/memories/MEMORY.md": "We close at five\n§\nLog in with made-up-password",
    }
    more = f"  - {{name: {TOKEN}, platform: slack, chat_id: C1, profile: office}}\n"
    result = imported(home, more + f"slack: {{token:{TOKEN}}}", files=files, memories=True)

    assert "Be kind." in result.text
    assert result.file["suggestions"][0]["texts"] == ["We close at five"]
    assert "made-up" not in result.text + result.report


def test_other_settings_are_reported_without_their_values(home):
    files = {
        "profiles/office/config.yaml": "model: made-up-model",
        "profiles/office/.env": "MAIL_PASSWORD=made-up-password",
        "profiles/office/SOUL.md": "Log in with made-up-password.",
    }
    result = imported(home, "model: made-up-model\ngateway: {port: 1}", files=files)

    assert "Hermes's own: `model`, `port`." in result.report
    assert "Left out profiles/office/config.yaml" in result.report
    assert "Left out profiles/office/.env" in result.report
    assert result.file["profiles"]["office"]["persona"] == "Log in with [removed]."
    assert "made-up" not in result.text + result.report


def test_a_persona_or_a_memory_that_is_too_long_is_left_out_and_not_cut(home):
    long_memory = "m" * (limits.MEMORY_CHARACTERS + 1)
    files = {
        "SOUL.md": "p" * limits.PERSONA_CHARACTERS,
        "profiles/office/SOUL.md": "p" * (limits.PERSONA_CHARACTERS + 1),
        "profiles/office/memories/MEMORY.md": f"We close at five\n§\n{long_memory}",
    }
    route = "  - {platform: slack, chat_id: C1, profile: office}"
    result = imported(home, route, files=files, memories=True)

    assert result.file["profiles"]["default"]["persona"] == files["SOUL.md"]
    assert result.file["profiles"]["office"]["persona"] == "You are office, a helpful assistant."
    assert "Left out profiles/office/SOUL.md: a persona has" in result.report
    assert result.file["suggestions"][0]["texts"] == ["We close at five"]
    assert "Left out 1 memory of `office`: each has over" in result.report


def test_only_a_profile_without_a_persona_is_said_to_have_a_stand_in(home):
    some = imported(home, files={"SOUL.md": "Be kind."})
    every = imported(home, files={"profiles/office/SOUL.md": "Be brief."})

    assert "stand-in for a persona: office." in some.report
    assert "stand-in" not in every.report


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("profile_routes: {platform: slack}", "profile_routes: must be a list"),
        (CONFIG.encode("utf-16-le"), "config.yaml: it is not UTF-8 text"),
        ("#" * 1_000_001, "config.yaml: it may have 1,000,000 bytes at most"),
    ],
    ids=["shape", "utf-16", "large"],
)
def test_a_bad_file_is_refused_with_its_cause(home, content, cause):
    with pytest.raises(BadFile, match=cause):
        imported(home, files={"config.yaml": content})


def test_links_are_followed_only_inside_the_path(home, tmp_path):
    write(tmp_path, {"outside/SOUL.md": "From outside.", "hermes/shared.md": "From inside."})
    (home / "profiles/linked").mkdir(parents=True)
    (home / "profiles/linked/SOUL.md").symlink_to(home / "shared.md")
    (home / "profiles/office").symlink_to(tmp_path / "outside")
    (home / "SOUL.md").symlink_to(tmp_path / "outside/SOUL.md")

    result = imported(home)

    assert "From inside." in result.text
    assert "From outside." not in result.text
    assert "SOUL.md: it is outside" in result.report
    assert "profiles/office: it leads outside" in result.report


def test_memories_come_only_with_the_flag_and_personal_ones_only_to_their_owner(home):
    files = {
        "profiles/office/memories/MEMORY.md": "We close at five\n§\nInvoices go out on Friday",
        "profiles/office/memories/USER.md": "Has a bad knee",
        "profiles/legal/memories/MEMORY.md": "The settlement is 40k",
    }
    more = "  - {platform: slack, chat_id: C1, profile: office}\n"
    more += "  - {platform: slack, chat_id: C2, profile: legal}"
    shared = [
        {"compartment": "office-c1", "texts": ["We close at five", "Invoices go out on Friday"]},
        {"compartment": "legal-c2", "texts": ["The settlement is 40k"]},
    ]
    assert "suggestions" not in imported(home, more, files=files).file
    assert imported(home, more, files=files, memories=True).file["suggestions"] == shared

    owned = imported(home, more, files=files | {".env": "SLACK_ALLOWED_USERS=U1"}, memories=True)

    assert {"person": "slack:T1/U1", "texts": ["Has a bad knee"]} in owned.file["suggestions"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"slack:\n\ttoken: {TOKEN}", "line 2: YAML allows no tab here"),
        (f"slack: {{token: {TOKEN}\nb: 1", "line 2: expected ',' or '}'"),
        (f"token: *{TOKEN}", "line 1: found undefined alias …"),
    ],
)
def test_a_syntax_error_names_the_punctuation_and_no_value(home, text, cause):
    with pytest.raises(BadFile, match=cause) as raised:
        imported(home, files={"config.yaml": text})

    assert TOKEN not in str(raised.value)
