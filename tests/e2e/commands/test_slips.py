"""Commands as people really type them."""

from tests.e2e.commands.steps import set_up
from tests.e2e.routing.steps import slack_only

SLIPS = {
    "bnid legal": "Did you mean `bind`?",
    "profile edti legal": "Did you mean `profile edit`?",
    "bind legl": "Did you mean `legal`?",
    "bind legal compartmnet=x": "Did you mean `compartment`?",
    "bind legal respond=mentoin": "Did you mean `mention`?",
    "bind legal admit=guest": "Did you mean `guests`?",
    "unbind spcae": "Did you mean `space`?",
    "unbind #general": "pick it from the list",
    "bind legal compartment=a/b": "A name starts with",
    "bind legal compartment=x per=thread": "not both",
    "bind legal per=person": "cannot have a compartment per person",
    "bind legal place=category": "in no category",
    "profile edit legal modle=default": "Did you mean `model`?",
}


@slack_only
async def test_a_slip_changes_nothing_and_says_what_to_type(world):
    channel = await world.channel()
    before = set_up(world)

    for line, advice in SLIPS.items():
        assert advice in await world.command(world.admin, channel, line)

    assert set_up(world) == before


@slack_only
async def test_case_quotes_dashes_and_spaces_make_no_difference(world):
    channel = await world.channel(None)
    clean = "bind legal compartment=acme-corp admit=guests respond=all"
    await world.command(world.admin, channel, clean)
    expected = await world.command(world.admin, channel, clean)

    for line in [
        "  BIND   “Legal”  Compartment = “Acme Corp”  ADMIT=Guests respond=‘All’ ",
        "Bind LEGAL —compartment acme–corp —admit guests —respond all",
    ]:
        assert await world.command(world.admin, channel, line) == expected
