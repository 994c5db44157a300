import psycopg
import pytest

from tests.cli.shell import space_of
from tests.databases import on_postgres_too, postgres_only

pytestmark = on_postgres_too


def failures(report):
    return [line.removeprefix("FAIL ") for line in report.splitlines() if line.startswith("FAIL")]


@pytest.fixture
def installed(shell, slack, discord, model):
    shell.env |= slack.env() | discord.env() | model.env()
    shell.env["BULKHEAD_MODEL"] = f"openai-chat:{model.name}"
    shell.apply(f"""
        tenant = "northwind"
        spaces = ["{space_of(slack)}", "{space_of(discord)}"]
        admin_space = "{space_of(slack)}"
    """)
    return shell


def test_an_empty_install_is_sound_and_says_what_it_will_do(shell):
    report = shell.run("doctor")

    assert "`serve` runs the sandbox" in report and "uses its mirror" in report


async def test_a_sound_install_passes_every_check(installed, model):
    report = await installed.run_beside_doubles("doctor")

    for subject in ("Slack scopes", "Slack app token", "Discord intents", "Database", "Model"):
        assert f"ok   {subject}: " in report
    assert report.count("is in tenant northwind") == 2 and len(model.requests) == 1


async def test_one_run_finds_every_failure_and_says_how_to_mend_it(installed, slack):
    slack.scopes.remove("chat:write")
    installed.env |= {
        "SLACK_APP_TOKEN": "xapp-hush",
        "OPENAI_API_KEY": "hush",
        "BULKHEAD_MODLE": "hush",
    }
    installed.apply("""
        tenant = "northwind"
        profiles.bare = { persona = "Hello", model = "llama3.2" }
    """)

    report = await installed.run_beside_doubles("doctor", status=1)

    mends = [
        "Did you mean `BULKHEAD_MODEL`?",
        "chat:write",
        "make an App-Level Token",
        "Write PROVIDER:NAME",
        "Check the provider's API key",
    ]
    for line, mend in zip(failures(report), mends, strict=True):
        assert mend in line
    assert "hush" not in report


async def test_it_says_what_is_still_to_be_set_up(shell, slack):
    shell.env |= slack.env()

    space, model = failures(await shell.run_beside_doubles("doctor", status=1))

    assert f"{space_of(slack)} is in no tenant" in space and "Set BULKHEAD_MODEL" in model


def test_a_database_that_cannot_be_used_is_one_failure(shell):
    shell.env["BULKHEAD_DATABASE_URL"] = f"postgresql://me:hush@/db?host={shell.folder}"

    (failure,) = failures(shell.fails("doctor"))

    assert failure.endswith("Check BULKHEAD_DATABASE_URL.") and "hush" not in failure


@postgres_only
@pytest.mark.new_database
def test_it_fails_when_the_runtime_role_could_get_past_the_policies(shell, database_url):
    assert "ok   Database wall: " in shell.run("doctor")
    with psycopg.connect(database_url, autocommit=True) as connection:
        connection.execute("ALTER TABLE messages OWNER TO bulkhead_runtime")

    (failure,) = failures(shell.fails("doctor"))

    assert failure.startswith("Database wall: role bulkhead_runtime owns the tables")
