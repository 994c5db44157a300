"""`feedback try`: what may be tried, and on which questions."""

from bulkhead.gateway.base import limits
from bulkhead.gateway.features.feedback import trying
from tests.e2e.commands.steps import set_up
from tests.e2e.console.thumbs import thumb
from tests.e2e.routing.steps import slack_only

pytestmark = slack_only


async def test_a_trial_needs_a_change_that_could_go_live_and_a_question(world, monkeypatch):
    world.apply('teams.desk = { coordinator = "support", workers = ["legal"] }')
    monkeypatch.setattr(limits, "PERSONA_CHARACTERS", 50)
    room = await world.channel()
    before = set_up(world)

    for change, refusal in [
        ("desk Be brief.", "is a team"),
        ("support", "Give another"),
        ("support model=default", "Give another"),
        ("support model=None", "Give another"),
        ("support model=openai-chat:large", "has not listed"),
        (f"support {'a' * 51}", "50 characters at most"),
        ("support Be brief.", "Save one from a poor answer"),
    ]:
        assert refusal in await world.command(world.admin, room, f"feedback try {change}")

    assert set_up(world) == before and not world.model.requests


async def test_a_model_is_tried_on_the_first_questions_and_the_rest_are_counted(
    world, member, monkeypatch
):
    monkeypatch.setattr(trying, "_MOST_ASKED", 1)
    world.apply(head='models = ["openai-chat:small"]')
    rooms = {name: await world.channel(compartment=name) for name in ("acme", "globex")}
    for name, room in rooms.items():
        asked = await world.ask(member, room, f"When does {name} open?")
        await thumb(world, member, asked.answers[0], good=False)
        review = await world.command(world.admin, room, "feedback review")
        await world.chat.click(world.admin, review, "Save as a test")
    world.model.respond = lambda prompt: "At nine." if prompt.model == "small" else "Who knows."

    line = "feedback try support model=openai-chat:small"
    trial = await world.command(world.admin, rooms["globex"], line)

    assert "When does globex open?" in trial and "did not ask 1 other question" in trial
    assert "Before: Who knows." in trial and "After: At nine." in trial
