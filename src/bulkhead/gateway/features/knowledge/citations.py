"""Finds the `[n]` in an answer, and drops those that the model was not given."""

import re
from collections.abc import Collection

_NUMBER = r"[1-9]\d{0,2}"
_CODE_OR_CITATION = re.compile(
    rf"""
      ^[ \t]*(?P<fence>```|~~~).*?(?:^[ \t]*(?P=fence)|\Z)
    | (?P<ticks>`+)[^\n]+?(?P=ticks)
    | (?P<space>[ ]?)[\[【]\^?(?P<numbers>{_NUMBER}(?:[ ]?[-–,;][ ]?{_NUMBER})*)[\]】]
      (?!\((?:https?|mailto):)
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_NUMBER_OR_RANGE = re.compile(r"(\d+)(?: ?[-–] ?(\d+))?")


def check_citations(answer: str, given: Collection[int]) -> tuple[str, list[int]]:
    """The answer with only its true citations, and their numbers. Code is left as it is."""
    cited: set[int] = set()

    def checked(found: re.Match[str]) -> str:
        if not found["numbers"]:
            return found[0]
        kept = [number for number in _numbers(found["numbers"]) if number in given]
        cited.update(kept)
        if kept:
            return found["space"] + marks(kept)
        return found["space"] if answer.startswith("[", found.end()) else ""

    return _CODE_OR_CITATION.sub(checked, answer), sorted(cited)


def marks(numbers: Collection[int]) -> str:
    return "".join(f"[{number}]" for number in numbers)


def _numbers(written: str) -> list[int]:
    return [
        number
        for first, last in _NUMBER_OR_RANGE.findall(written)
        for number in range(int(first), int(last or first) + 1)
    ]
