"""Finds a person's private doors among the bindings."""

from bulkhead.gateway.db.queries.bindings import Bindings
from bulkhead.gateway.db.queries.links import Account
from bulkhead.routing.bindings import Binding
from bulkhead.routing.private_doors import door_owner


def private_doors_of(bindings: Bindings, account: Account) -> list[Binding]:
    """The open and the paused ones."""
    return [b for b in bindings.set_up(account.space) if door_owner(b) == account.user]
