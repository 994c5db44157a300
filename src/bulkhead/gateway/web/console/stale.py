"""Stops a form whose page is out of date, and works out what changed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.features.blocks.differences import Piece, differences
from bulkhead.gateway.web.console.facts import READERS, Facts

_FACTS = TypeAdapter(Facts)
_PROSE = ("persona", "text", "description")


@dataclass(eq=False)
class Stale(Exception):
    """Rolls the command back."""

    seen: Facts
    now: Facts

    def changes(self) -> dict[str, list[Piece]]:
        pairs = {name: (self.seen.get(name, ""), now) for name, now in self.now.items()}
        return {name: _pieces(name, *pair) for name, pair in pairs.items() if pair[0] != pair[1]}

    def edited(self, given: Mapping[str, str]) -> dict[str, str]:
        """A field that the person left alone is left out, so the newer value stands."""
        return {
            name: value
            for name, value in given.items()
            if value.strip() and _as_in_a_field(value) != _as_in_a_field(self.seen.get(name, ""))
        }


def read_seen(written: str) -> Facts:
    """A form that does not say what it showed counts as out of date."""
    with suppress(ValidationError):
        return _FACTS.validate_json(written)
    return {}


def refuse_if_stale(seen: Facts, tx: Transaction, call: UnscopedCall) -> None:
    if read := READERS.get(call.verb):
        now = read(tx, call)
        if any(seen.get(name) != words for name, words in now.items()):
            raise Stale(seen, now)


def _pieces(name: str, old: str, new: str) -> list[Piece]:
    if name in _PROSE:
        return differences(old, new)
    whole = [Piece("removed", old), Piece("kept", " " if old and new else ""), Piece("added", new)]
    return [piece for piece in whole if piece.text]


def _as_in_a_field(text: str) -> list[str]:
    return text.strip().splitlines()
