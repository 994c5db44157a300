"""What the tests of links and private doors share."""

import re
from dataclasses import dataclass

from tests.e2e.world import World
from tests.rig import Channel, User, until


@dataclass
class Someone:
    """An account, in its DM."""

    world: World
    user: User
    dm: Channel

    @property
    def account(self):
        return f"{self.world.space}/{self.user.id}"

    async def command(self, verb, **options):
        return await self.world.command(self.user, self.dm, verb, **options)

    async def press(self, message, label):
        return await press(self.world, self.user, message, label)

    async def knows(self, text):
        return (await self.world.ask(self.user, self.dm)).saw(text)

    async def new_code(self):
        return re.search(r"\w{4}-\w{4}-\w{4}", await self.command("account link"))[0]


async def someone(world, remembering=None, user=None):
    user = user or world.person()
    made = Someone(world, user, await world.dm(user))
    if remembering:
        await made.command("remember", text=remembering)
    return made


async def press(world, user, message, label):
    """Returns all that the bot then wrote on that platform."""
    reply = await world.chat.click(user, message, label, timeout=30)
    await world.settled()
    return "\n".join(post.text for post in world.chat.posts if post.changed_at > reply.asked_at)


async def question_to(maker):
    def latest():
        asked = [post for post in maker.dm.messages if "That is me" in post.buttons]
        return asked[-1] if asked else None

    return await until(latest, 10, "the question to the code's maker")


async def link(keeper, borrower):
    shown = await borrower.command("account link", code=await keeper.new_code())
    await borrower.press(shown, "That is me")
    assert "Linked to" in await keeper.press(await question_to(keeper), "That is me")


async def unlink(side):
    assert "is unlinked" in await side.press(await side.command("account unlink"), "Confirm")


async def accept(world, user, room):
    question = await world.command(user, room, "account accept")
    assert "is now a door" in await press(world, user, question, "Confirm")
    return question


async def door_of(world, user):
    room = world.chat.add_channel(f"{user.name}-notes", "private", members=[user])
    await accept(world, user, room)
    return room
