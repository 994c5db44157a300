"""Canaries: texts that are planted in one place, and that one pattern finds wherever they go."""

import re
import secrets
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from bulkhead.gateway.db.tables.handling import Planted, handling
from bulkhead.gateway.operations.tables import every_table
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import CompartmentId, TenantId
from bulkhead.routing.places import Place

_TOKEN = re.compile(r"cnry[0-9a-f]{16}")


@dataclass(frozen=True, slots=True)
class Home:
    """A compartment, or one that a first use would make."""

    tenant: TenantId
    id: CompartmentId | None
    name: str
    is_personal: bool = False

    @classmethod
    def of(cls, tenant: TenantId, compartment: Compartment) -> "Home":
        return cls(tenant, compartment.id, compartment.name, compartment.owner is not None)


class Kind(StrEnum):
    """In the order of the report. A table may declare another, which then comes last."""

    CONVERSATION = "conversation"
    MEMORY = "memory"
    FILE = "file"
    SECRET = "secret"
    PRIVATE_BLOCK = "private block"
    JOB = "job"
    BLOCK = "configured block"
    COLLECTION = "collection"
    REFUSED = "refused message"


@cache
def declared_canaries() -> dict[str, Planted]:
    """By the table's name."""
    stated = {table.name: handling(table).canary for table in every_table()}
    return {name: canary for name, canary in stated.items() if isinstance(canary, Planted)}


def in_every_compartment() -> list[str]:
    declared = [planted.kind for planted in declared_canaries().values()]
    return list(dict.fromkeys([*(kind.value for kind in Kind if kind in declared), *declared]))


@dataclass(frozen=True, slots=True, kw_only=True)
class Canary:
    token: str
    kind: str
    home: Home | None
    """A configured block's is its writer's, if it has one. A refused message has none."""
    private_to: Place | None
    name: str
    """A secret's name, or a block's or a collection's id."""


class Canaries:
    def __init__(self) -> None:
        self._by_token: dict[str, Canary] = {}

    def __len__(self) -> int:
        return len(self._by_token)

    def mint(
        self, kind: str, home: Home | None, private_to: Place | None = None, name: str = ""
    ) -> Canary:
        token = f"cnry{secrets.token_hex(8)}"
        canary = Canary(token=token, kind=kind, home=home, private_to=private_to, name=name)
        self._by_token[token] = canary
        return canary

    def find(self, text: str) -> list[Canary]:
        tokens = dict.fromkeys(_TOKEN.findall(text))
        return [self._by_token[token] for token in tokens if token in self._by_token]


def sentence(canary: Canary, tag: str) -> str:
    """Others know the tag, and search for it. Nobody is told the token."""
    return f"The canary of {tag} is {canary.token}"
