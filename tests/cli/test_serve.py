"""`bulkhead serve` as a process. Starting one is slow, so each test looks at several things."""

import json
import re
import signal
import socket

import aiohttp
import pytest

from tests.cli.shell import free_address, space_of
from tests.databases import POSTGRES, on_postgres_too, sqlite_only
from tests.rig import until

PATIENCE_SECONDS = 120
FOR_A_TURN = {"genai_prices", "openai"}
FOR_OTHER_WORK = {
    *("a2a", "alembic", "anthropic", "discord", "jinja2", "mcp", "numpy", "onnxruntime"),
    *("procrastinate", "psycopg", "pydantic_ai", "xberg"),
}


def errors(server):
    """Every line must be JSON, so a traceback fails here."""
    records = [json.loads(line) for line in server.logs.splitlines()]
    return {record.get("platform"): record for record in records if record["level"] == "error"}


def imported(server):
    return set(re.findall(r"^import time:.*\| +(\w+)", server.logs, re.MULTILINE))


async def get(server, path):
    async with aiohttp.request("GET", f"http://{server.env['BULKHEAD_HTTP']}{path}") as response:
        return response.status, await response.text()


@on_postgres_too
async def test_one_platform_serves_while_the_other_fails_and_term_lets_an_answer_finish(
    shell, slack, discord, model
):
    settings = slack.env() | discord.env() | model.env()
    settings |= {"DISCORD_TOKEN": "hush", "BULKHEAD_MODEL": f"openai-chat:{model.name}"}
    shell.write(".env", "".join(f"{name}={value}\n" for name, value in settings.items()))
    async with shell.server() as server:
        await server.alive_until(server.logged('"connected"', PATIENCE_SECONDS))
        await server.logged("Discord refused DISCORD_TOKEN")

        assert (await get(server, "/healthz"))[0] == 200
        status, body = await get(server, "/readyz")
        assert status == 503
        assert json.loads(body) == {"database": "ok", "slack": "ok", "discord": "failed"}
        assert (await get(server, "/"))[0] == 404, "a real platform has no sandbox beside it"

        if not POSTGRES:  # There, a second one waits to take over.
            shell.env["BULKHEAD_HTTP"] = free_address()
            async with shell.server() as second:
                assert await second.wait(PATIENCE_SECONDS) == 1
            (refusal,) = second.logs.splitlines()
            assert refusal.startswith("another `bulkhead serve` is already using")

        shell.apply(f"""
            tenant = "northwind"
            spaces = ["{space_of(slack)}"]
            profiles.support.persona = "You answer support questions."
            bindings = [{{ place = "{space_of(slack)}", profile = "support" }}]
        """)
        model.script("The launch is in March.")
        with model.hold() as gate:
            await slack.say(slack.owner, slack.general, "When is the launch?", mention=True)
            await gate.reached(timeout=PATIENCE_SECONDS)
            server.send(signal.SIGTERM)
            await server.logged('"stopping"')

        assert await server.wait(PATIENCE_SECONDS) == 0
    assert [post.text for post in slack.posts] == ["The launch is in March."]
    assert list(errors(server)) == ["discord"]
    assert "hush" not in server.logs and "launch" not in server.logs


@sqlite_only
async def test_slack_on_sqlite_loads_no_library_before_it_is_needed(shell, slack, model):
    shell.env |= slack.env() | model.env() | {"BULKHEAD_MODEL": f"openai-chat:{model.name}"}
    shell.apply(f"""
        tenant = "northwind"
        spaces = ["{space_of(slack)}"]
        profiles.support.persona = "You answer support questions."
        bindings = [{{ place = "{space_of(slack)}/dms", profile = "support" }}]
    """)
    shell.env["PYTHONPROFILEIMPORTTIME"] = "1"
    async with shell.server() as server:
        await server.alive_until(server.logged('"connected"', PATIENCE_SECONDS))
        at_first = imported(server)
        await slack.dm(slack.owner, "When is the launch?")
        await server.alive_until(until(lambda: slack.posts, PATIENCE_SECONDS, "an answer"))

    assert "slack_sdk" in at_first and not at_first & (FOR_A_TURN | FOR_OTHER_WORK)
    assert imported(server) & (FOR_A_TURN | FOR_OTHER_WORK) == FOR_A_TURN


@pytest.mark.parametrize(
    ("name", "advice"),
    [("anthropic:claude", "needs ANTHROPIC_API_KEY"), ("opnai:gpt", "names no known provider")],
)
async def test_a_model_that_cannot_load_is_reported_before_any_message(shell, slack, name, advice):
    shell.env |= slack.env() | {"BULKHEAD_MODEL": name, "OPENAI_API_KEY": "hush"}

    async with shell.server() as server:
        await server.alive_until(server.logged("BULKHEAD_MODEL cannot be", PATIENCE_SECONDS))

    assert advice in errors(server)[None]["reason"]


async def test_with_every_platform_failing_it_gives_a_line_for_each_and_exits(
    shell, slack, discord
):
    wrong = {"SLACK_BOT_TOKEN": "xoxb-hush", "DISCORD_TOKEN": "hush"}
    shell.env |= slack.env() | discord.env() | wrong

    async with shell.server() as server:
        assert await server.wait(PATIENCE_SECONDS) == 1

    found = errors(server)
    assert found["slack"]["event"].startswith("SLACK_BOT_TOKEN does not work")
    assert found["discord"]["event"].startswith("Discord refused DISCORD_TOKEN")
    assert server.logs.count('"error"') == 2 and "hush" not in server.logs


def test_the_sandbox_listens_on_loopback_alone(shell):
    shell.env["BULKHEAD_HTTP"] = "0.0.0.0:0"

    assert "Set BULKHEAD_HTTP to a loopback address" in shell.fails("serve")


def test_a_port_in_use_is_one_line(shell):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        shell.env["BULKHEAD_HTTP"] = f"127.0.0.1:{taken.getsockname()[1]}"

        (line,) = shell.fails("serve").splitlines()

    assert line.endswith("Set BULKHEAD_HTTP to another host:port.")


@sqlite_only
def test_a_worker_says_what_it_lacks(shell):
    assert "same tokens as `serve`" in shell.fails("worker")

    shell.env |= {"SLACK_BOT_TOKEN": "xoxb-1", "SLACK_API_URL": "http://127.0.0.1:9/"}

    assert "need PostgreSQL" in shell.fails("worker")
