from types import SimpleNamespace

from tests.rig import until


async def new_client(world, name, **switches):
    """A channel that guests read, and a private one for the staff who look after it."""
    it = SimpleNamespace(staff=world.person("staff"), guest=world.person("guest", guest=True))
    it.channel = await world.channel(compartment=name, admit="guests")
    it.back = world.chat.add_channel(f"{name}-staff", "private", members=[it.staff, world.admin])
    reply = await world.command(
        world.admin, it.back, "compartment staff", compartment=name, place="here", **switches
    )
    assert "The staff place" in reply, reply
    return it


def posts_in(world, channel):
    """What everybody there can see."""
    return [post for post in world.chat.posts if post.channel is channel and not post.only_for]


async def press(world, user, post, label):
    """Returns the private reply, which may come after the message has lost its buttons."""
    earlier = len(world.chat.posts)
    await world.chat.click(user, post, label)
    replies = await until(lambda: [p for p in world.chat.posts[earlier:] if p.only_for is user], 30)
    await world.settled()
    return replies[0].text
