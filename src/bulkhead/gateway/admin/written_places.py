"""Reads a space or a place as an operator writes it. A name in place of an id would never match."""

import re
from collections.abc import Sequence

from bulkhead.routing.ids import MalformedId, Platform
from bulkhead.routing.places import Place, PlaceKind, Space

_SLACK_ID = re.compile(r"[A-Z][A-Z0-9]+")
_SLACK_THREAD = re.compile(r"\d{10}\.\d{6}")
_SNOWFLAKE = re.compile(r"[1-9][0-9]*")


def read_place(text: str) -> Place:
    """Raises `MalformedId`."""
    platform, colon, path = text.strip().rstrip("/").partition(":")
    place = Place.parse(f"{platform.lower()}:{path.strip()}" if colon else platform)
    ids = [place.space.id, place.category, place.channel]
    if place.space.platform is Platform.DISCORD:
        _check([*ids, place.thread], _SNOWFLAKE, "a Discord id, which is all digits")
    elif place.space.platform is Platform.SLACK:
        _check(ids, _SLACK_ID, "a Slack id, which has capitals and digits, as in C024BE91L")
        _check([place.thread], _SLACK_THREAD, "a Slack thread, as in 1700000000.000100")
        if place.category:
            raise MalformedId("Slack has no categories")
    return place


def read_space(text: str) -> Space:
    place = read_place(text)
    if place.kind is not PlaceKind.SPACE:
        raise MalformedId(f"{text!r} is a place inside a space: write {place.space}")
    return place.space


def _check(ids: Sequence[str | None], shape: re.Pattern[str], what: str) -> None:
    for value in ids:
        if value is not None and not shape.fullmatch(value):
            raise MalformedId(f"{value!r} is not {what}")
