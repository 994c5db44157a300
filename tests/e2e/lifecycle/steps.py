from bulkhead.routing.suspensions import Unit
from tests.e2e.world import TENANT


def causes(world):
    """Why anything in the tenant is suspended."""
    with world.db.transaction(read_only=True) as tx:
        suspensions = tx.tenant(tx.tenants.named(TENANT).id).suspensions
        return {each.cause for unit in Unit for each in suspensions.all(unit)}


async def admin(world, verb, **options):
    return await world.command(world.admin, world.chat.general, verb, **options)
