"""What people do with memory, beyond what `World` offers."""

import re

from tests.rig import Slack, tool_call
from tests.rig.reply import Reply

NO_SUCH_MEMORY = "There is no such memory here"


def id_in(reply, after=""):
    return re.search(r"\b[0-9a-f]{8}\b", reply[reply.index(after) :])[0]


def suggesting(text, **more):
    return tool_call("memory_suggest", text=text, **more)


async def remember(world, user, place, text, **options):
    """The new memory's id. Options go before the text, which takes the rest of the line."""
    if isinstance(world.chat, Slack):
        typed = [f"{name}={value}" for name, value in options.items()]
        text, options = " ".join([*typed, text]), {}
    reply = await world.command(user, place, "remember", text=text, **options)
    assert "Remembered" in reply, reply
    return id_in(reply)


async def whole(world, begun):
    """A reply may come as several posts or edits, and a busy machine leaves gaps between them."""
    await world.settled()
    posts = [post for post in world.chat.posts if post.changed_at > begun.asked_at]
    return Reply(posts, begun.asked_at)


async def press(world, user, message, label):
    return await whole(world, await world.chat.click(user, message, label))


async def listed(world, user, place):
    return await whole(world, await world.command(user, place, "memory list"))


async def searched(world, user, place, query):
    """What `memory_search` gives the model."""
    turn = await world.ask(user, place, "look it up", tool_call("memory_search", query=query))
    return "\n".join(turn.prompts[-1].tool_results)


def offers(world):
    """Every post that still has a Save button."""
    return [post for post in world.chat.posts if "Save" in post.buttons]


def reader_of(post):
    """The one person who can see a post, or `None` if its whole channel can."""
    return post.only_for or (post.channel.members[0] if post.channel.kind == "dm" else None)


async def private_thread(world, channel, monkeypatch):
    """On Discord. The double knows public threads only, so this one's type is rewritten."""
    describe = world.chat.wire.channel

    def described(place):
        return describe(place) | ({"type": 12} if place.name == "a private thread" else {})

    monkeypatch.setattr(world.chat.wire, "channel", described)
    return await world.chat.open_thread(channel, "a private thread")
