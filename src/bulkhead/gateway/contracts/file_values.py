"""The kinds of value that several sections of the tenant file hold."""

from collections.abc import Callable, Iterable
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator, PlainValidator

from bulkhead.gateway.base.toml_file import NEEDS_QUOTES
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.gateway.services.routes.written_places import check_people, read_place, read_space
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.ids import UserId, check_ids
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import account

T = TypeVar("T")

READERS = {
    "public": Readers(Audience.MEMBERS),
    "private": Readers(Audience.MEMBERS, private=True),
    "shared": Readers(Audience.EXTERNAL),
    "shared-private": Readers(Audience.EXTERNAL, private=True),
}


def from_text(read: Callable[[str], T]) -> PlainValidator:
    def validate(value: object) -> T:
        if not isinstance(value, str):
            raise ValueError(NEEDS_QUOTES)
        return read(value)

    return PlainValidator(validate, json_schema_input_type=str)


def read_account(text: str) -> str:
    space, slash, user = text.strip().partition("/")
    if not slash:
        raise ValueError("write SPACE/USER_ID, as `whoami` shows it")
    check_ids(user)
    check_people(read_space(space), [user])
    return account(read_space(space), UserId(user))


def listed(items: Iterable[object]) -> list[str] | None:
    """As a dump writes a set. An empty one is left out."""
    return sorted(map(str, items)) or None


Folded = BeforeValidator(lambda v: v.strip().casefold() if isinstance(v, str) else v)
Name = Annotated[str, AfterValidator(clean_name)]
WrittenSpace = Annotated[Space, from_text(read_space)]
WrittenPlace = Annotated[Place, from_text(read_place)]
WrittenAccount = Annotated[str, from_text(read_account)]
