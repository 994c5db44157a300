from tests.e2e.world import LEGAL, SUPPORT


async def test_two_clients_on_one_profile_share_nothing(world, member):
    ours, theirs = await world.channel(), await world.channel()
    told = await world.ask(member, ours, "The code name is juniper")

    again = await world.ask(member, told.place, "What is the code name?")
    elsewhere = await world.ask(member, theirs, "What is the code name?")

    assert again.saw("juniper") and again.saw(SUPPORT)
    assert not elsewhere.saw("juniper")


async def test_an_unbound_channel_is_refused_and_nothing_of_it_is_kept(world, member):
    served = await world.ask(member, await world.channel("legal"), "about the lease")
    refused = await world.send(member, await world.channel(None), "about the merger")

    assert served.saw(LEGAL) and world.stored("about the lease")
    assert not refused.prompts and not world.stored("about the merger")
    assert "bind" in refused.posts[0].text
