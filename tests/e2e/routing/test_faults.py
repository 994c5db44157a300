"""The ways in which gateways send a message to the wrong place, or answer it twice."""

from structlog.testing import capture_logs

from bulkhead.gateway.engine.turns import endings
from bulkhead.routing.decisions import Reason
from tests.e2e.routing.steps import about, discord_only, ignored, refused, slack_only
from tests.e2e.world import LEGAL, SUPPORT, World
from tests.rig import Message, Slack


async def test_f1_messages_and_commands_reach_the_same_conversation(world, member):
    """F1a: the native `reset` clears the caller's conversation. F1b: in a thread, that thread's."""
    channel = await world.channel("legal", compartment="sales")
    mine = (await world.ask(member, channel, "about juniper")).place
    colleague = world.person()
    thread = await world.chat.open_thread(channel)
    await world.ask(colleague, thread, "about rowan")

    assert "afresh" in await world.command(member, channel, "reset")
    assert not (await world.ask(member, mine, "about hazel")).saw("juniper")
    carried_on = await world.ask(colleague, thread)
    assert carried_on.saw("rowan") and carried_on.saw(LEGAL)

    assert "kept for `sales`" in await world.command(colleague, thread, "whoami")
    assert "afresh" in await world.command(colleague, thread, "reset")
    assert not (await world.ask(colleague, thread)).saw("rowan")
    assert (await world.ask(member, mine)).saw("hazel")


@slack_only
async def test_f1b_a_button_pressed_in_a_thread_acts_on_that_thread(world, member):
    channel = await world.channel(compartment="sales")
    thread = await world.chat.open_thread(channel)
    await world.command(world.admin, thread, "bind", profile="legal", compartment="dispute")
    assert (await world.ask(member, thread)).saw(LEGAL)

    question = await world.command(world.admin, thread, "inherit")
    await world.chat.click(world.admin, question, "Inherit")

    assert "`support`, with the memory kept for `sales`" in await world.command(
        member, thread, "whoami"
    )


@slack_only
async def test_f2a_no_other_profile_answers_for_one_that_cannot_load(world, member):
    world.apply('profiles.guest = { persona = "Say little.", model = "nosuch:model" }')
    await about(world, "space", "bind", profile="support")
    await world.ask(member, await world.channel(None))
    channel = await world.channel("guest")

    with capture_logs() as logs:
        asked = await world.send(member, channel)

    (notice,) = asked.posts
    assert not asked.prompts and endings.NOT_SET_UP in notice.text
    assert any(line["log_level"] == "error" and "nosuch" in str(line) for line in logs), logs


async def test_f2b_an_existing_thread_follows_its_channels_new_route(world, member):
    """Each new compartment is an epoch, which reads nothing in from the one before."""
    channel = await world.channel(compartment="acme")
    thread = await world.chat.open_thread(channel)
    await world.ask(member, thread, "about juniper")

    await world.command(world.admin, channel, "bind", profile="legal")
    same_epoch = await world.ask(member, thread)
    assert same_epoch.saw(LEGAL) and same_epoch.saw("juniper") and not same_epoch.saw(SUPPORT)

    to_the_admin = world.chat.mention(world.admin)
    await world.send(member, thread, f"{to_the_admin} about hazel", mention=False)
    await world.command(world.admin, channel, "bind", profile="legal", compartment="globex")
    await world.send(member, thread, f"{to_the_admin} about rowan", mention=False)
    moved = await world.ask(member, thread)
    assert moved.saw("rowan") and not moved.saw("juniper") and not moved.saw("hazel")

    await world.command(world.admin, channel, "unbind")
    assert refused(await world.send(member, thread), Reason.CLOSED)

    await world.command(world.admin, channel, "bind", profile="legal", compartment="globex")
    assert not (await world.ask(member, thread)).saw("rowan")


@slack_only
async def test_f3a_a_group_dm_is_one_conversation_whether_or_not_its_event_says_so(world, member):
    """Its `message` event names the kind, and its `app_mention` event does not."""
    chat = world.chat
    group = chat.dm_channel(member, world.admin)
    await about(world, "space", "bind", profile="support")
    assert refused(await world.send(member, group), Reason.UNBOUND)
    await world.command(world.admin, group, "bind", profile="legal")

    typed = await world.ask(member, group, "about juniper")
    chat.mention_first = True
    untyped = await world.ask(member, group)

    assert untyped.saw("juniper") and untyped.saw(LEGAL)
    assert typed.place is untyped.place is group
    assert ignored(await world.send(member, group, mention=False))


@discord_only
async def test_f3b_an_unknown_parent_is_looked_up_and_never_guessed(world, member):
    await about(world, "space", "bind", profile="support")
    thread = await world.chat.open_thread(await world.channel("legal"))
    await world.chat.archive(thread)
    await world.settled()

    world.chat.fail(f"GET /channels/{thread.id}", 400, times=3)
    found = await world.ask(member, thread)

    assert found.saw(LEGAL) and not found.saw(SUPPORT)


@slack_only
async def test_f4a_an_id_that_could_pass_for_another_key_is_dropped(world, member):
    chat, channel = world.chat, await world.channel()

    async def mention(text, **ids):
        said = {"type": "app_mention", "user": member.id, "ts": chat.new_ts()}
        await chat.emit(said | {"text": f"{chat.mention(chat.bot)} {text}"} | ids, channel)
        await world.settled()

    thread = await chat.open_thread(channel)
    await mention("about juniper", channel=channel.id, thread_ts=thread.id)
    await mention("about rowan", channel=f"{channel.id}/{thread.id}")
    await mention("about rowan", channel=channel.id, thread_ts=f"x:{thread.id}")

    assert len(world.model.requests) == 1
    assert world.stored("juniper") and not world.stored("rowan")


@slack_only
async def test_f4b_two_workspaces_with_the_same_ids_share_nothing(world, member, monkeypatch):
    channel = await world.channel()
    ours = await world.ask(member, channel, "about juniper")
    await world.stop()

    async with Slack(team_id="T0SECOND001") as chat:
        for name, value in chat.env().items():
            monkeypatch.setenv(name, value)
        second = World(chat, world.model, world.db, world.home, world._events)
        twin = second.person()
        same = await second.channel(None)
        second.apply(f'bindings = [{{ place = "{second.space}/{same.id}", profile = "legal" }}]')
        await second.start()
        stamps = [ours.message.id]
        new_ts = chat.new_ts
        monkeypatch.setattr(chat, "new_ts", lambda: stamps.pop() if stamps else new_ts())
        try:
            theirs = await second.ask(twin, same, "about rowan")
        finally:
            await second.stop()

    assert (twin.id, same.id, theirs.message.id) == (member.id, channel.id, ours.message.id)
    assert LEGAL in world.model.requests[-1] and "juniper" not in world.model.requests[-1]
    assert len(ours.posts) == 1


async def test_f8_one_message_is_one_turn_however_many_events_describe_it(world, member):
    """F8a: a mention event and a redelivery. F8b: a link's preview, while the model works."""
    chat, channel = world.chat, await world.channel()
    with world.model.hold() as gate:
        asked = await world.say(member, channel, "see https://example.com")
        await gate.reached(timeout=60)
        await chat.redeliver(asked.message)
        await show_preview(chat, asked.message)
        await world.heard()
    await world.settled()
    await world.restart()
    await chat.redeliver(asked.message)
    await world.settled()

    (prompt,) = asked.prompts
    assert not prompt.abandoned
    assert [post.text for post in asked.posts] == [asked.answer]


async def show_preview(chat, message):
    if isinstance(chat, Slack):
        before = chat.wire.message(message)
        after = before | {"attachments": [{"from_url": "https://example.com"}]}
        change = {"type": "message", "subtype": "message_changed", "ts": chat.new_ts()}
        change |= {"channel": message.channel.id, "message": after, "previous_message": before}
        await chat.emit(change, message.channel)
    else:
        preview = {"embeds": [{"type": "link", "url": "https://example.com"}]}
        await chat.emit("MESSAGE_UPDATE", chat.wire.message_event(message, readable=True) | preview)


async def test_f10_bots_webhooks_and_our_own_answers_start_no_turn(world, member):
    """F10a: another bot mentions ours. F10b: in a joined thread, where everything is answered."""
    chat, other_bot = world.chat, world.person("deploys", bot=True)
    channel = await world.channel(respond="all")
    thread = await chat.open_thread(channel, user=other_bot)
    await world.ask(member, thread, mention=False)

    for place in (channel, thread):
        await world.say(other_bot, place, "beep")
        await world.say(other_bot, place, "beep", mention=False)
        post_by_webhook(chat, place, f"{chat.mention(chat.bot)} beep")
    await world.ask(member, thread)

    assert len(world.model.requests) == len([p for p in chat.posts if not p.only_for]) == 2
    assert not world.stored("beep")


def post_by_webhook(chat, place, text):
    """Its author is not marked as a bot, so only the webhook's own fields give it away."""
    hook = chat.add_user("hook")
    if isinstance(chat, Slack):
        chat.post(hook, place, {"text": text, "subtype": "bot_message", "bot_id": "B0HOOK"})
    else:
        chat.post(
            Message(chat.new_id(), hook, place, body={"content": text, "webhook_id": hook.id})
        )
