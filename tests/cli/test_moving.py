import os
import shlex
from unittest.mock import patch

from typer.testing import CliRunner

from tests.cli.shell import CLI, space_of


def row(listing, name):
    (line,) = [line for line in listing.splitlines() if f"#{name} " in line]
    return " ".join(line.split()[2:])


def imported(shell, line):
    with patch.dict(os.environ, shell.env):
        words = ["import", *shlex.split(line)]
        return CliRunner().invoke(CLI, words, catch_exceptions=False)


async def test_discover_shows_routes_and_its_file_binds_only_the_rest(shell, slack):
    shell.env |= slack.env()
    space = space_of(slack)
    acme, old = slack.add_channel("acme", "shared"), slack.add_channel("old")
    slack.add_channel("globex", "private")
    slack.add_channel("random", joined=False)
    shell.apply(f"""
        tenant = "northwind"
        spaces = ["{space}"]
        profiles.support.persona = "Help."
        bindings = [
          {{ place = "{space}/{acme.id}", profile = "support", compartment = "globex" }},
          {{ place = "{space}/{old.id}", state = "closed" }},
        ]""")

    before = await shell.run_beside_doubles("discover")
    shell.apply(await shell.run_beside_doubles("discover --toml"))
    after = await shell.run_beside_doubles("discover")

    assert row(before, "acme") == "shared profile support, compartment globex, admits members"
    assert row(before, "globex") == "private refused: unbound"
    assert row(after, "globex") == "private profile assistant, compartment globex-2, admits members"
    assert row(after, "acme") == row(before, "acme")
    assert row(after, "old") == "public refused: closed"
    assert row(after, "random") == "public refused: unbound; the bot is not in it"
    assert not slack.connections
    assert not slack.called("apps.connections.open")


async def test_discover_keeps_tenants_apart_and_names_as_text(shell, slack, discord):
    shell.env |= slack.env() | discord.env()
    category = discord.add_channel('Clients"\n[[bindings]]\x1b[2J', "category")
    discord.add_channel("acme", category=category)
    shell.apply(f'tenant = "other"\nspaces = ["{space_of(slack)}"]')

    assert "Choose with" in await shell.run_beside_doubles("discover --toml", status=1)
    file = await shell.run_beside_doubles("discover --toml --tenant club")

    assert slack.id not in file
    assert shell.apply(file).count("+ binding") == 2
    assert "\x1b" not in file + await shell.run_beside_doubles("discover")
    assert not discord.connections


async def test_discover_says_what_is_wrong(shell, slack):
    assert "SLACK_BOT_TOKEN or DISCORD_TOKEN" in await shell.run_beside_doubles(
        "discover", status=1
    )
    shell.env |= slack.env()
    assert "not in slack:T9" in await shell.run_beside_doubles(
        "discover --space slack:T9", status=1
    )
    slack.fail("conversations.list", 200, error="missing_scope")
    assert "missing_scope" in await shell.run_beside_doubles("discover", status=1)


def test_dump_prints_one_tenant(northwind):
    northwind.apply('tenant = "other"\nspaces = ["slack:T2"]\nprofiles.theirs.persona = "Theirs."')

    file = northwind.run("dump --tenant northwind")

    assert 'compartment = "acme"' in file
    assert "theirs" not in file.lower()
    assert northwind.apply(file) == "Nothing to change.\n"


def test_import_prints_the_file_and_reports_apart(shell):
    shell.write(
        "config.yaml",
        "multiplex_profiles: true\nprofile_routes:\n"
        "- {platform: slack, guild_id: T1, chat_id: C1, profile: legal}\n"
        "- {platform: telegram, profile: legal}\n",
    )
    assert "Its rules name slack:T1" in shell.fails("import hermes config.yaml")
    assert "no such file" in shell.fails("import openclaw . --space slack:T1")
    assert "--owner" in shell.fails("import hermes config.yaml --space slack:T1 --owner U1")

    result = imported(shell, "hermes config.yaml --space slack:T1 --admit members")

    assert "Left out route 2" in result.stderr
    shell.apply(result.stdout)
    assert "profile legal" in shell.run("explain slack:T1/C1")


def test_import_closes_the_dms_that_it_refuses_in_a_tenant_that_had_them_open(shell):
    shell.write("config.yaml", "{}")
    shell.apply("""
        tenant = "hermes"
        spaces = ["slack:T1"]
        profiles.assistant.persona = "Help."
        bindings = [{ place = "slack:T1/dms", profile = "assistant" }]""")
    line = "hermes config.yaml --space slack:T1 --admit members"
    assert "profile assistant" in shell.run("explain slack:T1/dms")

    narrow = imported(shell, line)
    shell.apply(narrow.stdout)
    assert "closed" in shell.run("explain slack:T1/dms")
    assert "stay open" in narrow.stderr

    shell.apply(imported(shell, f"{line} --catch-all").stdout)
    assert "profile default" in shell.run("explain slack:T1/dms")


def test_bind_stores_no_id_that_a_dump_could_not_write(northwind):
    bind = "bind support --place slack:T0001/C0002 --admit"

    assert "Bound" in northwind.run(f"{bind} user:U1")
    assert "not a Slack id of a person" in northwind.fails(f"{bind} user:bob")
