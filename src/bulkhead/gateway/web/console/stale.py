"""Stops a form whose page is out of date, and works out what changed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from bulkhead.gateway.base.differences import Piece, differences
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.pages import Facts, Form, OpenCompartment
from bulkhead.gateway.contracts.scopes import is_team_admin
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.web.console.declared import FORMS

_FACTS = TypeAdapter(Facts)


@dataclass(eq=False)
class Stale(Exception):
    """Rolls the command back."""

    form: Form
    seen: Facts
    now: Facts

    def changes(self) -> dict[str, list[Piece]]:
        pairs = {name: (self.seen.get(name, ""), now) for name, now in self.now.items()}
        return {
            name: _pieces(*pair, is_prose=name in self.form.prose)
            for name, pair in pairs.items()
            if pair[0] != pair[1]
        }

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


def refuse_if_stale(seen: Facts, tx: Transaction, call: Call) -> None:
    form = FORMS.get(call.verb)
    if form:
        now = _facts_now(form, tx, call)
        if any(seen.get(name) != words for name, words in now.items()):
            raise Stale(form, seen, now)


def _facts_now(form: Form, tx: Transaction, call: Call) -> Facts:
    """The command itself refuses a compartment that is not the caller's."""
    store = tx.tenant(call.tenant.id)
    if form.team_facts:
        team = store.compartments.team_named(fold_name(call.values["compartment"]))
        if team and is_team_admin(call, team):
            inside = tx.compartment(CompartmentKey(call.tenant.id, team.id))
            return form.team_facts(OpenCompartment(team, store, inside))
    return form.facts(store, call) if form.facts else {}


def _pieces(old: str, new: str, *, is_prose: bool) -> list[Piece]:
    if is_prose:
        return differences(old, new)
    whole = [Piece("removed", old), Piece("kept", " " if old and new else ""), Piece("added", new)]
    return [piece for piece in whole if piece.text]


def _as_in_a_field(text: str) -> list[str]:
    return text.strip().splitlines()
