"""A profile's tools as a model takes or refuses them, in a turn and in `doctor`."""

from bulkhead.gateway.app.model_checks import assistants_of, check_models
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.operations.tenant_file.server_trials import Trials
from bulkhead.gateway.services.secrets.keyring import Keyring
from tests.e2e.tools.steps import client, slack_only
from tests.rig import Failure

pytestmark = slack_only


async def doctor(world, **settings):
    assistants = await assistants_of(Trials(world.db, Keyring(world.home)))
    chosen = Settings(model=f"openai-chat:{world.model.name}", **settings)
    return [check async for check in check_models(chosen, assistants)]


async def test_no_more_tools_are_offered_than_openai_takes(world, member, tracker):
    for number in range(140):
        tracker.server.tool(f"t{number}", description="A")(tracker.lookup)
    channel = await client(world, "acme")

    turn = await world.ask(member, channel)

    assert len(turn.prompts[0].tools) == 128
    assert "should allow fewer" in "".join(post.text for post in world.chat.posts)
    assert all(check.ok for check in await doctor(world))


async def test_doctor_fails_where_a_turn_would(world, member, tracker):
    channel = await client(world, "acme")
    await world.command(member, channel, "remember", text="The door code is 4711.")
    world.model.respond = lambda prompt: "Nine."

    (sound,) = await doctor(world)

    asked = next(prompt for prompt in world.model.requests if "tracker_lookup" in prompt.tools)
    assert sound.ok and asked.tool_results and "Saved fact" in asked and asked.texts("assistant")
    assert not world.model.saw("4711") and not tracker.tickets("lookup")

    world.model.respond = lambda prompt: Failure(400) if "tracker_lookup" in prompt.tools else "."
    (refused,) = await doctor(world)
    assert not refused.ok and "HTTP 400" in refused.detail and "example/" in refused.detail

    cramped = await doctor(world, context_tokens=500)
    assert not cramped[0].ok and "shortest turn needs" in cramped[0].detail
