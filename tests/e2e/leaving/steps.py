"""What the tests of erasure share."""

from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure.commands import leavers_named
from bulkhead.gateway.operations.erasure.erasing import erase
from bulkhead.routing.roles import Role
from tests.e2e.world import TENANT
from tests.rig import until


def question(world):
    return next(post for post in reversed(world.chat.posts) if "Confirm" in post.buttons)


async def confirm(world, user, expecting="Erased"):
    """Press the button, and wait for a reply that says this. It can be slow to come."""
    pressed = (await world.chat.click(user, question(world), "Confirm")).asked_at

    def replied():
        return any(p.changed_at > pressed and expecting in p.text for p in world.chat.posts)

    await until(replied, 60, f"a reply that says {expecting!r}")
    await world.settled()


async def confirmed(world, user, place, verb, expecting="Erased", **options):
    asked = await world.command(user, place, verb, **options)
    assert "Nothing has changed yet" in asked, asked
    await confirm(world, user, expecting)


async def erase_from_the_shell(world, **target):
    """The gateway is told nothing."""
    with world.db.transaction() as tx:
        call = UnscopedCall(
            db=world.db, tenant=tx.tenants.named(TENANT), role=Role.TENANT_ADMIN, values=target
        )
        leavers = leavers_named(tx, call)
    return await erase(call, *leavers)


def still_stored(world, *texts):
    return [text for text in texts if world.stored(text)]
