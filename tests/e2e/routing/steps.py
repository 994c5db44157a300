"""What the tests of routing and of commands share."""

import pytest

from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.places import Place, Space
from tests.e2e.world import TENANT

slack_only = pytest.mark.only("slack")
discord_only = pytest.mark.only("discord")

RIVAL_SPACE = "discord:900000000000000002"
HEAD_OFFICE = "discord:900000000000000003"
_CHANNEL = "900000000000000004"


def add_rival(world):
    """Another tenant, with a profile and a compartment of its own."""
    text = f"""
        tenant = "rival"
        spaces = ["{RIVAL_SPACE}"]
        profiles.secret.persona = "You plan the takeover."
        [[bindings]]
        place = "{RIVAL_SPACE}/{_CHANNEL}"
        profile = "secret"
        compartment = "takeover"
    """
    apply(world.db, parse_tenant_file(text))


def add_head_office(world):
    """It becomes the admin space, so `world.admin` is a space admin. `support` is offered."""
    text = f"""
        tenant = "{TENANT}"
        spaces = ["{HEAD_OFFICE}", "{world.space}"]
        admin_space = "{HEAD_OFFICE}"
        profiles.support.offered_to = ["{world.space}"]
        [[bindings]]
        place = "{HEAD_OFFICE}/{_CHANNEL}"
        profile = "legal"
        compartment = "board"
    """
    apply(world.db, parse_tenant_file(text))


async def about(world, place, verb, **options):
    """The admin's command with a `place` option, given in #general."""
    typed = options | {"place": place}
    return await world.chat.slash(world.admin, world.chat.general, f"bulkhead {verb}", typed)


def refused(exchange, reason):
    """Whether it reached no model, and got one post: the words for this reason."""
    texts = [post.text for post in exchange.posts]
    return not exchange.prompts and texts == [REFUSALS[reason]]


def ignored(exchange):
    return not (exchange.prompts or exchange.posts)


def last_decision(world, channel):
    space = Space.parse(world.space)
    with world.db.transaction() as tx:
        tenant = tx.tenant(tx.tenants.of_space(space).id)
        return tenant.decisions.latest(Place.of_channel(space, channel.id))
