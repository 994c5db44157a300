"""Reads a space or a place as an operator writes it. A name in place of an id would never match."""

from collections.abc import Iterable

from bulkhead.routing.ids import MalformedId
from bulkhead.routing.places import Place, PlaceKind, Space


def read_place(text: str) -> Place:
    """Raises `MalformedId`."""
    platform, colon, path = text.strip().rstrip("/").partition(":")
    place = Place.parse(f"{platform.lower()}:{path.strip()}" if colon else platform)
    traits = place.space.traits
    if ids := traits.ids:
        if ids.dm_prefix and (place.channel or "").startswith(ids.dm_prefix):
            raise MalformedId(f"DMs are bound all together: write {Place.dms(place.space)}")
        ids.space.check([place.space.id])
        if place.category and not traits.has_categories:
            raise MalformedId(f"{traits.name} has no categories")
        ids.channel.check([place.category, place.channel])
        ids.thread.check([place.thread])
    return place


def read_space(text: str) -> Space:
    place = read_place(text)
    if place.kind is not PlaceKind.SPACE:
        raise MalformedId(f"{text!r} is a place inside a space: write {place.space}")
    return place.space


def check_people(space: Space, people: Iterable[str], roles: Iterable[str] = ()) -> None:
    """Raises `MalformedId`."""
    if ids := space.traits.ids:
        ids.person.check(people)
        ids.role.check(roles)
