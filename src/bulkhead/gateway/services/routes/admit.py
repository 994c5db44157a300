"""Reads and writes the `admit` option."""

import re

from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip, did_you_mean
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.routing.bindings import Admit, Level
from bulkhead.routing.ids import RoleId, UserId

LEVELS = (Level.MEMBERS, Level.GUESTS, Level.EXTERNAL)

_WORD = re.compile(r"<[^<>]*>|[^\s,<>]+")
_PERSON = re.compile(r"<@(\w{1,64})>|user:(\w{1,64})", re.ASCII | re.IGNORECASE)
_ROLE = re.compile(r"<@&(\w{1,64})>|role:(\w{1,64})", re.ASCII | re.IGNORECASE)


def read_admit(typed: str) -> Admit:
    level = unquoted(typed).casefold()
    if level in LEVELS:
        return Admit(Level(level))
    people, roles = set(), set()
    for word in _WORD.findall(typed) or [typed]:
        if person := _PERSON.fullmatch(word):
            people.add(UserId(person[1] or person[2]))
        elif role := _ROLE.fullmatch(word):
            roles.add(RoleId(role[1] or role[2]))
        else:
            raise Refusal(
                "`admit` takes `members`, `guests` or `external`, or else people and roles, each "
                f"mentioned or written `user:ID` or `role:ID`. It got {code(clip(word, 60))}."
                + did_you_mean(word, LEVELS)
            )
    return Admit(Level.LISTED, frozenset(people), frozenset(roles))


def describe_admit(admit: Admit) -> str:
    if admit.level is not Level.LISTED:
        return f"admits {admit.level}"
    listed = [f"`user:{person}`" for person in sorted(admit.people)]
    listed += [f"`role:{role}`" for role in sorted(admit.roles)]
    return f"admits only {' '.join(listed)}"


def written_admit(admit: Admit) -> str | list[str]:
    if admit.level is not Level.LISTED:
        return str(admit.level)
    people = [f"user:{person}" for person in sorted(admit.people)]
    return people + [f"role:{role}" for role in sorted(admit.roles)]
