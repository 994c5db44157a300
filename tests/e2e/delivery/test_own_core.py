"""The example in docs/how-to/agent-core.md, run as its reader would."""

import re
from pathlib import Path

from bulkhead import api
from tests.e2e.delivery.support import texts

MANUAL = (Path(__file__).parents[3] / "docs/how-to/agent-core.md").read_text()
EXAMPLE = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]


async def test_the_example_answers_and_keeps_compartments_apart(
    world, member, tmp_path, monkeypatch
):
    (tmp_path / "front_desk.py").write_text(EXAMPLE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BULKHEAD_AGENT", re.search(r"BULKHEAD_AGENT=(\S+)", MANUAL)[1])
    await world.restart(model=None)
    ours, theirs = await world.channel(compartment="acme"), await world.channel()
    await world.command(member, ours, "remember", text="The printer is on floor two")

    found = await world.send(member, ours, "Where is the printer?")
    unknown = await world.send(member, theirs, "Where is the printer?")
    ticket = await world.send(member, ours, "ticket: the printer is jammed")

    assert "floor two" in texts(found)[0] and "floor two" not in texts(unknown)[0]
    assert texts(ticket) == ["I opened a ticket for acme."]
    assert (tmp_path / "tickets.txt").read_text().count("jammed") == 1
    assert not world.model.requests


def test_the_example_needs_only_the_api_and_the_manual_names_all_of_it():
    assert set(re.findall(r"(?:from|import) (bulkhead\S*)", EXAMPLE)) == {"bulkhead.api"}
    members = [name for name in vars(api.Turn) if not name.startswith("_")]
    assert [name for name in (*api.__all__, *members) if f"`{name}" not in MANUAL] == []
