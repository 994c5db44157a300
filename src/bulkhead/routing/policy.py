"""Tool policies. A profile grants rights, and every other policy can only narrow them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import fnmatchcase


class Right(StrEnum):
    """From the narrowest to the widest."""

    DENY = "deny"
    ASK = "ask"
    ALLOW = "allow"

    @property
    def width(self) -> int:
        return list(Right).index(self)


class Source(StrEnum):
    BULKHEAD = "bulkhead"
    PROFILE = "profile"
    COMPARTMENT = "compartment"
    PERSON = "person"


@dataclass(frozen=True, slots=True)
class Ruling:
    right: Right
    source: Source
    rule: str
    """The name or pattern that decided. Empty if the profile has none for this tool."""
    version: int
    profile: str = ""
    """Whose policy it is, if a profile's."""


@dataclass(frozen=True, slots=True)
class Policy:
    source: Source
    version: int = 0
    rules: Mapping[str, Right] = field(default_factory=dict)
    """By a tool's name, or by a pattern in which `*` stands for any text."""
    profile: str = ""

    def ruling(self, tool: str) -> Ruling | None:
        """A name beats a pattern, a longer pattern a shorter one, and then the narrower right."""
        matching = [rule for rule in self.rules if fnmatchcase(tool.casefold(), rule.casefold())]
        if not matching:
            return None
        rule = max(matching, key=self._precedence)
        return Ruling(self.rules[rule], self.source, rule, self.version, self.profile)

    def may_grant_under(self, prefix: str) -> bool:
        """False if no tool whose name starts that way can be granted."""
        granting = [rule for rule, right in self.rules.items() if right is not Right.DENY]
        for rule in granting:
            start, star, _ = rule.casefold().partition("*")
            if start.startswith(prefix) or (star and prefix.startswith(start)):
                return True
        return False

    def _precedence(self, rule: str) -> tuple[bool, int, int]:
        return "*" not in rule, len(rule.replace("*", "")), -self.rules[rule].width


def rule_on(tool: str, unlisted: Right, profile: Policy, *limits: Policy) -> Ruling:
    """The narrowest right. Of equal ones, the earliest policy's is given."""
    default = Ruling(unlisted, profile.source, "", profile.version, profile.profile)
    granted = profile.ruling(tool) or default
    narrowed = filter(None, (policy.ruling(tool) for policy in limits))
    return min([granted, *narrowed], key=lambda ruling: ruling.right.width)
