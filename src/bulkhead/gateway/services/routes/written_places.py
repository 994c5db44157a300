"""Reads a space or a place as an operator writes it. A name in place of an id would never match."""

import re
from collections.abc import Iterable

from bulkhead.routing.ids import MalformedId, Platform
from bulkhead.routing.places import Place, PlaceKind, Space

_SLACK_WORKSPACE = re.compile(r"T[A-Z0-9]+")
_SLACK_CHANNEL = re.compile(r"[CG][A-Z0-9]+")
_SLACK_PERSON = re.compile(r"[UW][A-Z0-9]+")
_SLACK_GROUP = re.compile(r"S[A-Z0-9]+")
_SLACK_THREAD = re.compile(r"\d{10}\.\d{6}")
_SNOWFLAKE = re.compile(r"[1-9][0-9]*")
_DISCORD_ID = "a Discord id, which is all digits"


def read_place(text: str) -> Place:
    """Raises `MalformedId`."""
    platform, colon, path = text.strip().rstrip("/").partition(":")
    place = Place.parse(f"{platform.lower()}:{path.strip()}" if colon else platform)
    if place.space.platform is Platform.DISCORD:
        ids = [place.space.id, place.category, place.channel, place.thread]
        _check(ids, _SNOWFLAKE, _DISCORD_ID)
    elif place.space.platform is Platform.SLACK:
        if (place.channel or "").startswith("D"):
            raise MalformedId(f"DMs are bound all together: write {Place.dms(place.space)}")
        _check([place.space.id], _SLACK_WORKSPACE, "a Slack id of a workspace, as in T0001")
        _check([place.channel], _SLACK_CHANNEL, "a Slack id of a channel, as in C0001")
        _check([place.thread], _SLACK_THREAD, "a Slack thread, as in 1700000000.000100")
        if place.category:
            raise MalformedId("Slack has no categories")
    return place


def read_space(text: str) -> Space:
    place = read_place(text)
    if place.kind is not PlaceKind.SPACE:
        raise MalformedId(f"{text!r} is a place inside a space: write {place.space}")
    return place.space


def check_people(space: Space, people: Iterable[str], roles: Iterable[str] = ()) -> None:
    """Raises `MalformedId`."""
    if space.platform is Platform.DISCORD:
        _check([*people, *roles], _SNOWFLAKE, _DISCORD_ID)
    elif space.platform is Platform.SLACK:
        _check(people, _SLACK_PERSON, "a Slack id of a person, as in U0001")
        _check(roles, _SLACK_GROUP, "a Slack id of a user group, as in S0001")


def _check(ids: Iterable[str | None], shape: re.Pattern[str], what: str) -> None:
    for value in ids:
        if value is not None and not shape.fullmatch(value):
            raise MalformedId(f"{value!r} is not {what}")
