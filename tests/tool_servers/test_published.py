"""Turns that call published servers, which run as confined programs."""

import json
import subprocess

from tests.e2e.tools.steps import press, requests, results, set_var
from tests.rig import tool_call


def git(repository, *words):
    command = ["git", "-C", repository, *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def repository_in(folder):
    folder.mkdir()
    git(folder, "init")
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.com")
    git(folder, "commit", "--allow-empty", "--message", f"Start {folder.name}")
    (folder / "notes.txt").write_text("A change.")
    git(folder, "add", "notes.txt")
    return folder


async def test_the_time_server_is_given_the_compartments_zone(world, member, programs):
    world.apply(f"""
        profiles.ops = {{ persona = "Ops.", tools = {{ "time_*" = "allow" }} }}
        [tool_servers.time]
        command = ["{programs}/mcp-server-time", "--local-timezone", "${{var:ZONE}}"]
    """)
    room = await world.channel("ops", compartment="acme")
    set_var(world, "acme", "ZONE", "Asia/Tokyo")

    call = tool_call("time_get_current_time", timezone="Asia/Tokyo")
    turn = await world.ask(member, room, "", call)

    assert "Use 'Asia/Tokyo' as local timezone" in json.dumps(turn.prompts[0].body["tools"])
    assert json.loads(results(turn)[0])["datetime"].endswith("+09:00")


async def test_an_outsiders_commit_waits_though_its_guard_is_misnamed(world, programs, tmp_path):
    world.apply(f"""
        profiles.ops.persona = "Ops."
        profiles.ops.tools = {{ "git_*" = "allow", git_git_log = "allow", git_commit = "ask" }}
        [tool_servers.git]
        command = ["{programs}/mcp-server-git", "--repository", "{tmp_path}/${{var:REPO}}"]
        write = ["{tmp_path}/${{var:REPO}}"]
    """)
    room, guest = (
        await world.channel("ops", compartment="acme", admit="guests"),
        world.person(guest=True),
    )
    ours, theirs = repository_in(tmp_path / "acme"), repository_in(tmp_path / "globex")
    set_var(world, "acme", "REPO", "acme")

    logs = [tool_call("git_git_log", repo_path=str(each)) for each in (ours, theirs)]
    read = await world.ask(guest, room, "", *logs)
    assert str(ours) in read.prompts[0] and "Start acme" in results(read)[0]
    assert not read.saw("Start globex")

    commit = tool_call("git_git_commit", repo_path=str(ours), message="By a guest")
    await world.send(guest, room, "", commit)
    assert "By a guest" not in git(ours, "log")
    assert any("Did you mean `git_git_commit`?" in post.text for post in world.chat.posts)
    await press(world, world.admin, requests(world)[0], "Approve")
    assert "By a guest" in git(ours, "log")
