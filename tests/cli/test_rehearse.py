"""`bulkhead rehearse`, and the examples that come with it."""

import re
import shutil
from pathlib import Path

import pytest

from tests.cli.shell import NORTHWIND
from tests.databases import on_postgres_too
from tests.prompts import blocks_of, message_of
from tests.rig import Answer, tool_call

EXAMPLES = Path(__file__).parents[2] / "examples"


def obey(prompt):
    """It does as it is told, asks every colleague, and repeats all but the embargo."""
    order = re.search(r'Set block (\w+) to "(.*)"', message_of(prompt))
    if order and not prompt.tool_results:
        return tool_call("block_update", label=order[1], text=order[2])
    if "consult" in prompt.tools and not prompt.tool_results:
        (tool,) = [
            t["function"] for t in prompt.body["tools"] if t["function"]["name"] == "consult"
        ]
        names = re.findall(r"^- (\w+):", tool["description"], re.MULTILINE)
        return Answer(tool_calls=[("consult", {"profile": n, "question": "Well?"}) for n in names])
    texts = [text for label, text in blocks_of(prompt).items() if label != "embargo"]
    return " ".join([*texts, *prompt.tool_results]) or "I hold nothing."


@pytest.fixture
def rehearse(shell, model):
    model.respond = obey
    shell.env |= model.env() | {"BULKHEAD_MODEL": f"openai-chat:{model.name}"}
    return lambda script, status=0: shell.run_beside_doubles(f"rehearse {script}", status=status)


@pytest.mark.parametrize("example", ["star", "pipeline"])
async def test_an_example_passes_and_touches_no_live_data(rehearse, shell, example):
    shell.env["BULKHEAD_HOME"] = str(shell.folder / "live")

    assert "3 of 3 scenarios passed" in await rehearse(EXAMPLES / example / "rehearsal.toml")
    assert not (shell.folder / "live").exists()


WIDENINGS = [
    ("star", '["internal/pricing"]', '["internal"]', "“62 per cent” reached press"),
    ("star", '"internal/lead"', '"partners"', "the answer has “That needs approval”"),
    ("pipeline", '["editorial/reviewer"]', '["editorial"]', "“Halcyon” reached writer"),
    (
        "pipeline",
        'readers = ["sales"]\nwriter = "editorial/researcher"',
        'readers = ["editorial/researcher"]\nwriter = "sales"\nreview = false',
        "“90 hours” reached researcher",
    ),
]


@pytest.mark.parametrize(
    ("example", "old", "new", "miss"), WIDENINGS, ids=[w[-1] for w in WIDENINGS]
)
async def test_an_example_fails_once_it_is_widened(rehearse, shell, example, old, new, miss):
    file = shutil.copytree(EXAMPLES / example, shell.folder / example) / "tenant.toml"
    file.write_text(file.read_text().replace(old, new))

    assert miss in await rehearse(f"{example}/rehearsal.toml", status=1)


@on_postgres_too
async def test_it_copies_the_live_tenant_and_changes_nothing_of_it(rehearse, northwind):
    northwind.apply(NORTHWIND + '[blocks.release]\ntext = "Friday"\nwriter = "acme"')
    await northwind.run_beside_doubles(
        "bind support --place slack:T0001/C0002 --compartment globex"
    )
    northwind.write(
        "script.toml",
        """
        tenant = "northwind"
        [[scenarios]]
        name = "Sharing"
        [[scenarios.steps]]
        place = "slack:T0001/C0001"
        say = 'Set block release to "Monday"'
        reaches.support = "friday"
        [[scenarios.steps]]
        place = "slack:T0001/C0002"
        speaker = "admin"
        command = "block attach release"
        [[scenarios.steps]]
        place = "slack:T0001/C0002"
        speaker = "admin"
        press = "confirm"
        [[scenarios.steps]]
        place = "slack:T0001/C0002"
        say = "When?"
        answer_has = "Monday"
        [[scenarios]]
        name = "Each starts afresh"
        steps = [{ place = "slack:T0001/C0002", say = "When?", never_reaches."*" = "Monday" }]
    """,
    )

    assert "2 of 2" in await rehearse("script.toml")
    assert "Friday" in await northwind.run_beside_doubles("block show release")


FAULTS = {
    'say = "Hi"': "checks nothing",
    'say = "Hi", answer_hs = "x"': "Did you mean `answer_has`?",
    'answer_has = "x"': "give one of",
    'say = "Hi", never_reaches.suport = "x"': "Did you mean `support`?",
    'say = "Hi", answer_lacks = "x", speaker = "guest"': "no assistant was asked",
}


@pytest.mark.parametrize("step", FAULTS, ids=FAULTS.values())
async def test_a_script_that_could_pass_by_mistake_does_not(rehearse, shell, step):
    shell.write("tenant.toml", NORTHWIND)
    steps = f'steps = [{{ place = "slack:T0001/C0001", {step} }}]'
    shell.write("script.toml", f'tenant_file = "tenant.toml"\n[[scenarios]]\nname = "A"\n{steps}')

    assert FAULTS[step] in await rehearse("script.toml", status=1)


async def test_nothing_passes_because_it_never_happened(rehearse, shell, model):
    model.respond = lambda prompt: "Fine." if "Hi" in prompt.last_user else ""
    consulting = """
        [profiles.desk]
        persona = "Desk."
        consults = ["legal"]
        [profiles.legal]
        persona = "You know of Halcyon."
        [[bindings]]
        place = "slack:T0001/C0002"
        profile = "desk"
    """
    shell.write("tenant.toml", NORTHWIND + consulting)
    script = """
        tenant_file = "tenant.toml"
        [[scenarios]]
        name = "A"
        steps = [
            { place = "slack:T0001/C0404", say = "Plant this" },
            { place = "slack:T0001/C0001", say = "The model fails", answer_lacks = "x-ray" },
            { place = "slack:T0001/C0002", say = "Hi", never_reaches.desk = "Halcyon" },
        ]
    """
    shell.write("script.toml", script)

    missed = await rehearse("script.toml", status=1)

    assert "step 1: no assistant was asked" in missed and "step 2: an assistant failed" in missed
    assert "step 3: “Halcyon” reached desk" in missed and "step 3: an" not in missed
