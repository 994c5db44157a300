"""What a table's declaration says of its rows. Whole-tenant work and `verify` follow from it.

Code is named as "module:name". It needs the table, and is loaded only by the work that uses it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from sqlalchemy import Table


@dataclass(frozen=True, slots=True)
class No:
    """It is not exported, does not expire, or has no canary."""

    reason: str


@dataclass(frozen=True, slots=True)
class Exported:
    """As a file of JSON lines in each compartment's folder, with a record for each row."""

    record: str
    """A `Record`. A field has its column's name, which a reference may shorten by its `_id`."""
    name: str | None = None
    """The file's, if it is not the table's."""
    left_out: Mapping[str, No] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ExportedInPart:
    """These columns go into the manifest, or into a file that all compartments share."""

    columns: tuple[str, ...]
    the_rest: No | None = None


@dataclass(frozen=True, slots=True)
class Expires:
    """A row goes once this column is older than its compartment's retention period."""

    column: str
    at_once: int | None = None
    """Rows in a transaction, if they are so large that the usual batch would hold others up."""
    before_deleting: str | None = None
    """A function of the handle and the rows' ids."""


@dataclass(frozen=True, slots=True)
class Planted:
    """`verify` must see this canary at home, in a prompt or through a tool, and nowhere else."""

    kind: str
    plant: str | None
    """A function of the store and a `Seed`, which returns the row's id. `None` if `verify` does."""


class Written(Enum):
    """How a column names a channel, so that it can follow one whose id changes."""

    AS_PLACE = auto()
    AS_ADDRESS = auto()
    """Or as a message's key."""


AS_PLACE, AS_ADDRESS = Written.AS_PLACE, Written.AS_ADDRESS

CREDENTIAL = No("a credential")
DERIVED = No("it is made again from other rows")
HISTORY = No("the history of a setting, of which only the present value goes in")
IN_FLIGHT = No("work under way, which must not be taken up elsewhere")
LINE_ORDER = No("the order of the lines stands for it")
NOTHING_SAID = No("it holds nothing that was said in a conversation")
PRUNED = No("it is pruned with its turn")
SET_UP = No("set-up, which lasts until an admin changes it; `bulkhead dump` prints it")
THIS_INSTALL = No("about this install, and no part of a compartment")


@dataclass(frozen=True, slots=True, kw_only=True)
class Handling:
    export: Exported | ExportedInPart | No
    retention: Expires | No
    places: Mapping[str, Written]
    canary: Planted | No
    backed_up: bool = True
    """Not what is good once: a restore must not bring back a code that has been used since."""
    copied_to_verify: Mapping[str, Any] | None = None
    """The columns that are never read, and what they hold instead. `None` copies no row."""
    copied_to_rehearse: bool = False

    def check(self, table: Table) -> None:
        named = {*self.places, *(self.copied_to_verify or ())}
        if isinstance(self.retention, Expires):
            named.add(self.retention.column)
        if isinstance(self.export, Exported):
            named.update(self.export.left_out)
        if isinstance(self.export, ExportedInPart):
            named.update(self.export.columns)
        if unknown := sorted(named - set(table.c.keys())):
            raise ValueError(f"{table.name} has no column {unknown[0]}")
        if "private_to" in table.c and "private_to" not in self.places:
            raise ValueError(f"{table.name} must list private_to among its places")


def handling(table: Table) -> Handling:
    declared: Handling = table.info["handling"]
    return declared
