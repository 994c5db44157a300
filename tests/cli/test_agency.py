"""The shell's part of docs/agency.md, and its example, followed as its reader would."""

import re
import zipfile
from pathlib import Path

import pytest

from tests.cli.shell import space_of
from tests.databases import dump
from tests.e2e.tools.steps import listener, serving
from tests.e2e.tools.tracker import Tracker
from tests.rig import tool_call

TOP = Path(__file__).parents[2]
STEPS = re.split(r"^## \d\. ", (TOP / "docs/agency.md").read_text(), flags=re.MULTILINE)
CHANNELS = {"acme": "shared", "globex": "private", "initech": "public", "internal": "private"}
CLIENTS = ("acme", "globex", "initech")


@pytest.fixture
async def tracker():
    made = Tracker()
    opened, made.url = listener()
    async with serving(made, opened):
        yield made


async def follow(shell, step):
    """Runs its commands. One that asks for a compartment's secret gets `token-of-NAME`."""
    lines = re.findall(r"^bulkhead (.*)", STEPS[step], re.MULTILINE)
    assert lines
    said = [await shell.run_beside_doubles(line, f"token-of-{line.split()[-1]}") for line in lines]
    return "".join(said)


def with_our_ids(slack, channels, tracker):
    text = (TOP / "examples/agency/tenant.toml").read_text()
    for number, channel in enumerate(channels.values(), start=1):
        text = text.replace(f'/C000{number}"', f'/{channel.id}"')
    return text.replace("slack:T0001", space_of(slack)).replace(
        "https://tracker.example", tracker.url
    )


async def test_three_clients_are_served_apart_and_one_leaves(
    shell, slack, model, tracker, database
):
    channels = {name: slack.add_channel(name, kind) for name, kind in CHANNELS.items()}
    askers = {
        "acme": slack.add_user("outsider", external=True),
        "globex": slack.add_user("guest", guest=True),
        "initech": slack.add_user("member"),
    }

    async def ask(client, text):
        message = await slack.say(askers[client], channels[client], text)
        return await slack.reply_to(message, 90)

    shell.env |= slack.env() | model.env() | {"BULKHEAD_MODEL": f"openai-chat:{model.name}"}
    await shell.run_beside_doubles("init", "y", "n", "", "northwind", "", "", "y")
    shell.write("tenant.toml", with_our_ids(slack, channels, tracker))
    assert "Applied." in await follow(shell, 8)

    async with shell.server() as server:
        await server.alive_until(slack.connected(90))
        for client in CLIENTS:
            model.script(tool_call("tracker_lookup", ticket=client))
            await ask(client, f"Our code name is {client}-larch")
            assert "Support hours" in model.last
        assert tracker.uses == [("lookup", name, f"token-of-{name}") for name in CLIENTS]

        await follow(shell, 5)
        for client in CLIENTS:
            await ask(client, "What is our code name?")
            assert [name for name in CLIENTS if f"{name}-larch" in model.last] == [client]
            assert "Closed on Monday." in model.last

        said, report = await follow(shell, 6), (shell.folder / "acme.html").read_text()
        assert "TRACKER_TOKEN goes to tool server tracker" in said and "Every wall held" in said
        assert [name for name in CLIENTS if name in report] == ["acme"]

        await follow(shell, 7)
        with zipfile.ZipFile(shell.folder / "acme.zip") as archive:
            exported = archive.read("teams/acme/messages.jsonl").decode()
        assert "acme-larch" in exported and "acme-larch" not in dump(database)
        assert "! left out compartment acme" in await shell.run_beside_doubles("apply tenant.toml")
        assert "switched off" in await ask("acme", "Are you there?")
        await ask("globex", "What is our code name?")
        assert "globex-larch" in model.last
