"""A slow answer is shown as it comes, and no draft of it is left behind."""

import asyncio
from contextlib import suppress

import pytest

from bulkhead.adapters.errors import Rejected
from bulkhead.gateway.engine.delivery import drafts
from bulkhead.gateway.engine.turns import endings
from tests.databases import one_process
from tests.e2e.clients.steps import new_client, posts_in
from tests.e2e.delivery.support import (
    adapter_of,
    at_send,
    forever,
    outcome,
    own_core,
    slack_only,
    texts,
    until,
)

pytestmark = [own_core, pytest.mark.usefixtures("streaming")]


async def test_a_draft_grows_and_becomes_the_answer(world, member, core):
    @core
    async def answer(scope, turn):
        for so_far in ("One", "One two"):
            turn.show(so_far)
            await until(lambda: world.chat.saw(so_far))  # noqa: B023
        return "One two three"

    asked = await world.send(member, await world.channel())

    (post,) = asked.posts
    assert post.versions == ["One", "One two", "One two three"]


@one_process
async def test_in_a_crowd_an_answer_is_posted_whole_and_costs_no_edit(
    world, member, core, monkeypatch
):
    finish, crowds = asyncio.Event(), []

    def interval(adapter, streams):
        crowds.append(streams)
        return 60 * streams

    @core
    async def answer(scope, turn):
        if 2 not in crowds:  # The first two answers are slow.
            turn.show("One")
            await finish.wait()
        return "One two"

    monkeypatch.setattr(type(adapter_of(world)), "edit_interval", interval)
    alone = await world.say(member, await world.channel())
    await until(lambda: alone.posts)
    crowded = await world.say(member, await world.channel())
    await until(lambda: 2 in crowds)
    later = await world.say(member, await world.channel())
    await until(lambda: later.posts)  # Time enough for a draft of the second.
    finish.set()
    await world.settled()

    assert [post.versions for post in alone.posts] == [["One", "One two"]]
    assert [post.versions for post in crowded.posts] == [["One two"]]


async def test_drafts_that_the_answer_does_not_need_are_deleted(world, member, core):
    @core
    async def answer(scope, turn):
        turn.show("word " * 700 + "end")
        await until(lambda: world.chat.saw("word end"))
        return "Short after all."

    asked = await world.send(member, await world.channel())

    assert texts(asked) == ["Short after all."]


@pytest.mark.parametrize("arrived", [True, False])
async def test_a_draft_in_doubt_after_a_crash_ends_as_one_answer(
    world, member, core, monkeypatch, arrived
):
    cut_off = []

    async def crash(send):
        cut_off.append(await send() if arrived else None)
        await forever()

    @core
    async def answer(scope, turn):
        turn.show("One")
        if not cut_off:
            await forever()
        return "One two"

    at_send(world, monkeypatch, 1, crash)
    asked = await world.say(member, await world.channel())
    await until(lambda: cut_off)
    await world.restart()
    await until(lambda: "One two" in texts(asked))

    assert await outcome(asked) == ["One two"]


async def test_an_edit_that_arrives_late_cannot_replace_the_finished_answer(
    world, member, core, monkeypatch
):
    held_back, kind = [], type(adapter_of(world))
    edit = kind.edit

    async def freeze(adapter, *request):
        if held_back:
            return await edit(adapter, *request)
        held_back.append(request)
        return await forever()

    @core
    async def answer(scope, turn):
        if held_back:
            return "One two three"
        turn.show("One")
        await until(lambda: world.chat.saw("One"))
        turn.show("One two")
        return await forever()

    monkeypatch.setattr(kind, "edit", freeze)
    monkeypatch.setattr(drafts, "_CLOSING_SECONDS", 0)
    asked = await world.say(member, await world.channel())
    await until(lambda: held_back)
    await world.restart()
    await until(lambda: "One two three" in texts(asked))

    with suppress(Rejected):
        await edit(adapter_of(world), *held_back[0])

    assert await outcome(asked) == ["One two three"]


async def test_a_long_chinese_draft_is_edited_into_its_answer(world, member, core):
    sentence = "隔板把船舱分开。"

    @core
    async def answer(scope, turn):
        turn.show(sentence)
        await until(lambda: world.chat.saw(sentence))
        return sentence * 400

    asked = await world.send(member, await world.channel())

    assert asked.posts[0].versions[0] == sentence and "".join(texts(asked)) == sentence * 400


async def test_an_answer_is_posted_anew_if_somebody_deleted_its_draft(world, member, core):
    @core
    async def answer(scope, turn):
        turn.show("One")
        draft = await until(lambda: [post for post in world.chat.posts if post.text == "One"])
        await world.chat.delete(draft[0])
        return "One two"

    assert texts(await world.send(member, await world.channel())) == ["One two"]


@slack_only
async def test_a_link_is_never_edited_in_since_an_edit_could_unfurl_it(world, member, core):
    @core
    async def answer(scope, turn):
        turn.show("See [this](https://example.com/page)")
        await until(lambda: world.chat.saw("See"))
        return "See [this](https://example.com/page) now."

    asked = await world.send(member, await world.channel())

    (post,) = asked.posts
    final = world.chat.called(world.chat.POST)[-1].args
    assert "now." in post.text and not world.chat.called(world.chat.EDIT)
    assert "<https://example.com/page|this>" in final["text"] and not final["unfurl_links"]


@slack_only
async def test_a_stopped_answer_leaves_a_notice_in_place_of_its_draft(world, member, core):
    @core
    async def answer(scope, turn):
        turn.show("One")
        await forever()

    dm = await world.dm(member)
    asked = await world.say(member, dm)
    (draft,) = await until(lambda: asked.posts)

    await world.command(member, dm, "stop")
    await world.settled()

    assert draft.text == endings.STOPPED


async def test_there_is_a_sign_of_life_before_any_words(world, member, core):
    done = asyncio.Event()

    @core
    async def answer(scope, turn):
        await done.wait()
        return "Here."

    asked = await world.say(member, await world.channel())
    await until(lambda: world.chat.called("*.setStatus") or world.chat.called("POST */typing"))
    done.set()

    assert await outcome(asked) == ["Here."]


@slack_only
@one_process
async def test_review_that_is_turned_on_meanwhile_holds_back_the_rest(world, core, monkeypatch):
    client, handled, update = await new_client(world, "acme"), [], drafts._Drafts._update

    async def noting(self, text):
        is_done = await update(self, text)
        handled.append(text)
        return is_done

    @core
    async def answer(scope, turn):
        turn.show("One")
        await until(lambda: world.chat.saw("One"))
        await world.command(
            world.admin, client.back, "compartment staff", compartment="acme", review="on"
        )
        turn.show("One two")
        await until(lambda: "One two" in handled)
        shown.extend(post.text for post in posts_in(world, client.channel))
        return "One two three"

    shown = []
    monkeypatch.setattr(drafts._Drafts, "_update", noting)
    await world.send(client.guest, client.channel)

    assert shown == ["One"]
    assert "One two three" in posts_in(world, client.back)[-1].text
