"""A skill is named to those who are given it, loaded when needed, and run only as code."""

import pytest

from bulkhead.gateway.base.toml_file import BadFile
from tests.databases import on_postgres_too
from tests.e2e.tools.steps import results, slack_only
from tests.rig import tool_call

pytestmark = slack_only
RUN = "import subprocess; subprocess.run(['python', '{}/scripts/total.py'])"


@pytest.fixture
def skill(tmp_path):
    folder = tmp_path / "invoices"
    (folder / "scripts").mkdir(parents=True)
    (folder / "SKILL.md").write_bytes(
        b"---\r\nname: invoices\r\ndescription: Use when: billing\r\n---\r\nRound upwards.\r\n"
    )
    (folder / "scripts" / "total.py").write_text("print(6 * 7)")
    (tmp_path / "private").write_text("walrus")
    (folder / "link").symlink_to(tmp_path / "private")
    return folder


@on_postgres_too
async def test_a_compartment_is_given_a_skill_and_its_neighbour_is_not(world, member, skill):
    world.apply('[profiles.analyst]\npersona = "You add."\ntools = { run_code = "allow" }')
    ours, theirs = [await world.channel("analyst", compartment=c) for c in ("acme", "globex")]
    world.apply(f'skills.invoices.folder = "{skill}"\ncompartments.acme.skills = ["invoices"]')
    load = tool_call("skill_read", name="invoices")
    files = ["scripts/total.py", "../private", "link", str(skill.parent / "private")]
    reads = [tool_call("skill_read", name="invoices", file=file) for file in files]

    turn = await world.ask(
        member, ours, "", load, tool_call("run_code", code=RUN.format("skills/invoices")), *reads
    )
    other = await world.ask(member, theirs, "", load, tool_call("run_code", code=RUN.format(skill)))

    assert "invoices: Use when: billing" in turn.prompts[0] and "upwards" not in turn.prompts[0]
    loaded, ran, script, *_ = results(turn)
    assert "Round upwards." in loaded and "scripts/total.py" in loaded
    assert "42" in ran and "6 * 7" in script and not turn.saw("walrus")
    assert not other.saw("billing") and not other.saw("upwards")
    assert "skill_read" not in other.prompts[0].tools and "[Errno" in results(other)[1]

    world.apply("skills.invoices.removed = true")
    assert not (await world.ask(member, turn.place, "", load)).saw("upwards")


@on_postgres_too
async def test_code_cannot_read_a_skills_hidden_files(world, member, skill):
    (skill / ".git").mkdir()
    hidden = [".env", ".git/config", "scripts/.env"]
    for name in hidden:
        (skill / name).write_text("walrus")
    world.apply(
        f'skills.invoices.folder = "{skill}"\n[profiles.analyst]\npersona = "You add."\n'
        'tools = { run_code = "allow" }\nskills = ["invoices"]'
    )
    codes = [f"print(open('skills/invoices/{name}').read())" for name in hidden]
    calls = [tool_call("run_code", code=code) for code in [RUN.format("skills/invoices"), *codes]]

    ran, *refused = results(await world.ask(member, await world.channel("analyst"), "", *calls))

    assert "42" in ran and [("PermissionError" in each) for each in refused] == [True] * 3


async def test_a_mistake_in_the_tenant_file_is_named(world, skill):
    for written, complaint in [
        ('skills.a.folder = "relative"', "whole path"),
        (f'skills.a.folder = "{skill}/scripts"', "no file 'SKILL.md'"),
        (f'skills."../a".folder = "{skill}"', "a skill’s name"),
        ('profiles.support.skills = ["absent"]', "no skill 'absent'"),
    ]:
        with pytest.raises(BadFile, match=complaint):
            world.apply(written)
