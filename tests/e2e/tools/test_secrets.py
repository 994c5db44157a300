"""Secrets come by form, serve one compartment, and are never seen again."""

from tests.e2e.commands.steps import submit_form
from tests.e2e.tools.steps import client, give, results, said, slack_only
from tests.rig import tool_call

TOKEN = "hunter2-hunter2"


async def test_a_secret_from_the_form_is_used_and_never_shown(world, member, tracker, capsys):
    room = await world.channel("ops")
    await world.command(world.admin, room, "secret set", name="tracker_token")
    assert "Kept `TRACKER_TOKEN`" in await submit_form(world, world.admin, value=f" {TOKEN}\n")

    steps = tool_call("tracker_lookup", ticket="T-1"), tool_call("tracker_echo")
    turn = await world.ask(member, room, "", *steps)

    assert tracker.uses == [("lookup", "T-1", TOKEN)]
    assert results(turn)[1] == "you sent Bearer [secret]"
    assert "TRACKER_TOKEN" in await world.command(world.admin, room, "secret list")
    assert not (world.model.saw(TOKEN) or world.chat.saw(TOKEN) or world.stored(TOKEN))
    assert TOKEN not in str(capsys.readouterr())


@slack_only
async def test_a_value_that_is_typed_is_neither_kept_nor_repeated(world):
    room = await world.channel()
    lines = ["secret set KEY {}", "secret set KEY={}", "secret set value={}", "secret remove A {}"]

    for line in [*lines, "secret keep x name=KEY {}"]:
        reply = await world.command(world.admin, room, line.format(TOKEN))
        assert TOKEN not in reply and "eplace that value" in reply
    in_a_thread = await world.command(world.admin, await world.chat.open_thread(room), "secret set")

    assert in_a_thread.buttons == ["Enter it"]
    assert "no secrets" in await world.command(world.admin, room, "secret list")


@slack_only
async def test_only_its_keepers_reach_a_compartments_secrets(world, member, tracker):
    acme, globex = await client(world, "acme"), await world.channel("ops")
    dm = await world.dm(member)
    await world.command(member, dm, "secret set", name="MY_OWN")
    await submit_form(world, member, value=TOKEN)

    assert "MY_OWN" in await world.command(member, dm, "secret list")
    for verb in ("secret list", "secret set X", "secret remove TRACKER_TOKEN"):
        assert "Only an admin" in await world.command(member, acme, verb)
    for place in (globex, await world.dm(world.admin)):
        assert "no secrets" in await world.command(world.admin, place, "secret list")
        assert "no such" in await world.command(world.admin, place, "secret remove TRACKER_TOKEN")

    await world.command(world.admin, acme, "secret set", name="LATE")
    await world.command(world.admin, acme, "bind", profile="ops", compartment="initech")
    assert "have not kept it" in await submit_form(world, world.admin, value=TOKEN)


@slack_only
async def test_a_compartment_may_bring_its_own_model_key(world, member):
    operators, world.model.api_key = world.model.api_key, ""
    acme, globex = await world.channel(compartment="acme"), await world.channel()
    give(world, "acme", "OPENAI_API_KEY", "acmes-own-key")

    async def key_used(room):
        return (await world.ask(member, room)).prompts[0].headers["authorization"]

    assert await key_used(acme) == "Bearer acmes-own-key"
    assert await key_used(globex) == f"Bearer {operators}"
    used = [entry for entry in world.audit(kind="secret") if entry.action == "secret.use"]
    assert [entry.details["secret"] for entry in used] == ["OPENAI_API_KEY"]

    (world.home / "keys.json").unlink()
    undecryptable = await world.send(member, acme)
    assert not undecryptable.prompts and "no working model" in said(undecryptable)
