from types import SimpleNamespace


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
    reply = await world.chat.click(user, post, label)
    await world.settled()
    return reply
