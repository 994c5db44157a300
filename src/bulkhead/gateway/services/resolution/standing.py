"""Whether somebody may give a command at all, whatever their role."""

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Unit, objection


def check_in_service(
    store: TenantStore, space: Space, user: UserId, *, while_suspended: bool = False
) -> None:
    """A suspended person can run nothing. A suspended tenant or space keeps the way back."""
    units = [Unit.ACCOUNT]
    if not while_suspended:
        units += [Unit.TENANT, Unit.SPACE]
    if reason := objection(store.suspensions.over(space, user), *units):
        raise Refusal(REFUSALS[reason])
