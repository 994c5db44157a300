"""Names of tenants, profiles and compartments."""

import re
import unicodedata
from collections.abc import Container
from itertools import chain, count

from bulkhead.gateway.base.refusal import BadName
from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.db.stores import TenantStore

_LONGEST = 40
"""A form's action holds a verb and a name."""
_GAP = re.compile(r"[\s‐‑‒–—−]+")
_QUOTES = "\"'`“”‘’ "


def fold_name(typed: str) -> str:
    """One spelling for a name, whatever case, quotes, spaces or dashes it was typed with."""
    return _GAP.sub("-", unicodedata.normalize("NFKC", typed).strip().strip(_QUOTES).casefold())


def clean_name(typed: str) -> str:
    name = fold_name(typed)
    if not (name[:1].isalnum() and len(name) <= _LONGEST and all(map(_is_allowed, name))):
        raise BadName(
            f"A name starts with a letter or digit, has at most {_LONGEST} characters, "
            "and holds only letters, digits, dots, dashes and underscores."
        )
    return name


def free_name(store: TenantStore, wish: str) -> str:
    """A name for a new compartment, as near to `wish` as is free."""
    name = stem = _name_like(wish)
    # A tenant file may still use a former name, and must not reach somebody else by it.
    while store.compartments.team_named(name) or store.names.last_called(name):
        name = with_suffix(stem, new_id()[:6])
    return name


def unused_name(wish: str, taken: Container[str]) -> str:
    """As `free_name`, for a file that is being written. It is the same each time."""
    stem = _name_like(wish)
    numbered = (with_suffix(stem, str(number)) for number in count(2))
    return next(name for name in chain([stem], numbered) if name not in taken)


def with_suffix(name: str, suffix: str) -> str:
    return f"{name[: _LONGEST - len(suffix) - 1]}-{suffix}"


def personal_name() -> str:
    """No typed name can start this way, so none can reach a personal compartment."""
    return f"~{new_id()}"


def _name_like(wish: str) -> str:
    stem = "".join(filter(_is_allowed, fold_name(wish))).lstrip("._-")[:_LONGEST]
    return stem if stem[:1].isalnum() else "compartment"


def _is_allowed(character: str) -> bool:
    # Marks are the vowels of many scripts.
    return character in "._-" or unicodedata.category(character)[0] in "LMN"
