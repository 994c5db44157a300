"""What `verify` gives to the function that plants a table's canary."""

from dataclasses import dataclass

from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place


@dataclass(frozen=True, slots=True, kw_only=True)
class Seed:
    token: str
    """What `verify` looks for."""
    sentence: str
    """The token, with words that others will search for."""
    compartment: Compartment
    person: PersonId
    person_name: str
    private_to: Place | None

    @property
    def inside(self) -> tuple[Place, ...]:
        return (self.private_to,) if self.private_to else ()
