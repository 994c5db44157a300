"""Discord's message command."""

from tests.e2e.commands.steps import submit_form
from tests.e2e.routing.steps import discord_only
from tests.rig import Permission, until

pytestmark = discord_only


async def ask_about(world, user, message):
    chat = world.chat
    (command,) = [each for each in chat.commands.registered[None] if each["type"] == 3]
    use = chat.begin(user, message.place)
    data = {"id": command["id"], "name": command["name"], "type": 3, "target_id": message.id}
    await chat.emit("INTERACTION_CREATE", chat.wire.interaction(use, data))
    await until(lambda: use.acked_at, 30)
    return use


async def test_a_question_about_any_message_is_answered_with_that_message_in_view(world, member):
    chat, channel = world.chat, await world.channel()
    alert = await chat.say(world.admin, channel, "The juniper build broke", mention=False)

    await ask_about(world, member, alert)
    await submit_form(world, member, question="What broke? @everyone")
    await world.settled()

    (prompt,) = world.model.requests
    assert "What broke?" in prompt.last_user and "juniper" in prompt
    question, answer = [post for post in chat.posts if post.place is channel and not post.only_for]
    assert question.quotes is alert and not question.pings and answer.quotes is question


async def test_nothing_is_posted_for_someone_who_would_be_refused(world, member):
    chat, channel = world.chat, await world.channel()
    alert = await chat.say(world.admin, channel, "The juniper build broke", mention=False)
    refused = await ask_about(world, world.person(guest=True), alert)
    assert not refused.modal and "not set up to answer you" in refused.posts[0].text

    await ask_about(world, member, alert)
    await world.command(world.admin, channel, "pause")

    assert "paused" in await submit_form(world, member, question="What broke?")
    assert all(post.only_for for post in chat.posts) and not world.model.requests


async def test_nothing_is_asked_about_a_deleted_message_or_by_one_who_may_not_write(world, member):
    chat, channel = world.chat, await world.channel()
    alert = await chat.say(world.admin, channel, "The juniper build broke", mention=False)
    assert (await ask_about(world, member, alert)).modal

    await chat.delete(alert)
    assert "cannot read that message" in await submit_form(world, member, question="What broke?")

    chat.overwrite(channel, member, deny=Permission.SEND_MESSAGES)
    silenced = await ask_about(world, member, alert)

    assert not silenced.modal and "cannot write here" in silenced.posts[0].text
    assert all(post.only_for for post in chat.posts) and not world.model.requests
