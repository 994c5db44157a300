"""Whose blocks an assistant has."""

from collections.abc import Collection
from dataclasses import dataclass

from bulkhead.routing.ids import ProfileId


@dataclass(frozen=True, slots=True)
class BlockAccess:
    """The profiles whose blocks an assistant has, beside those of its whole compartment."""

    writes_as: Collection[ProfileId]
    also_reads_as: Collection[ProfileId] = ()
