"""The wall within a compartment: what came from a private place is available only inside it."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement

from bulkhead.gateway.db.handle import Parameters
from bulkhead.gateway.db.walled import listed
from bulkhead.routing.places import Place


def is_readable(private_to: ColumnElement[Any]) -> ColumnElement[bool]:
    """A statement with this condition runs only with the parameters from `asked_from`."""
    return private_to.is_(None) | private_to.in_(listed("inside"))


def asked_from(inside: Collection[Place]) -> Parameters:
    return {"inside": [str(place) for place in inside]}
