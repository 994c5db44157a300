from tests.e2e.delivery.support import texts


async def test_with_no_model_a_real_platform_says_so_and_never_uses_the_mirror(world, member):
    channel = await world.channel()
    await world.ask(member, channel)
    await world.restart(model=None)

    (notice,) = texts(await world.send(member, channel, "juniper"))

    assert "model" in notice and "mirror" not in notice and "juniper" not in notice
