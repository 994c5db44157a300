"""Tool policies. A profile grants rights, and every other policy can only narrow them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Self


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
    compartment: str = ""
    """Its name, where policies of several are told of together."""
    void_guards: Mapping[str, str] = field(default_factory=dict)
    """Each `ask` or `deny` that names no tool of its server, and how that server's tools start."""

    @property
    def owner(self) -> str:
        name = self.profile or self.compartment
        return f"{self.source} `{name}`" if name else f"the {self.source}"

    def unmatched(self, prefix: str, tools: Collection[str]) -> list[str]:
        """The rules that start as these tools do, and match none of them."""
        aimed = [rule for rule in self.rules if rule.casefold().startswith(prefix)]
        return [rule for rule in aimed if not any(matches(rule, tool) for tool in tools)]

    def knowing(self, prefix: str, tools: Collection[str]) -> Self:
        """Given all the tools of one server, it fails closed where a guard has missed them."""
        void = [r for r in self.unmatched(prefix, tools) if self.rules[r] is not Right.ALLOW]
        return replace(self, void_guards={**self.void_guards, **dict.fromkeys(void, prefix)})

    def ruling(self, tool: str) -> Ruling | None:
        """A rule beats the patterns that cover it. Of those left, the narrowest right wins."""
        matching = [rule for rule in self.rules if matches(rule, tool)]
        closest = [rule for rule in matching if not any(_covers(rule, other) for other in matching)]
        rule = min(closest, key=lambda each: self.rules[each].width, default=None)
        if rule is None and self.source is Source.PROFILE:
            return None  # A void `ask` must grant nothing.
        if rule is None or "*" in rule:
            # A void guard may have been meant for any tool that this policy does not name.
            void = [guard for guard, prefix in self.void_guards.items() if tool.startswith(prefix)]
            candidates = [rule, *void] if rule else void
            rule = min(candidates, key=lambda each: self.rules[each].width, default=None)
        if rule is None:
            return None
        return Ruling(self.rules[rule], self.source, rule, self.version, self.profile)

    def may_grant_under(self, prefix: str) -> bool:
        """False if no tool whose name starts that way can be granted."""
        granting = [rule for rule, right in self.rules.items() if right is not Right.DENY]
        for rule in granting:
            start, star, _ = rule.casefold().partition("*")
            if start.startswith(prefix) or (star and prefix.startswith(start)):
                return True
        return False

    def denies_all_under(self, prefix: str) -> bool:
        denying = [rule for rule, right in self.rules.items() if right is Right.DENY]
        is_covered = any(rule.endswith("*") and matches(rule, prefix) for rule in denying)
        return is_covered and not self.may_grant_under(prefix)


def matches(rule: str, tool: str) -> bool:
    if "*" not in rule:
        return rule.casefold() == tool.casefold()
    return fnmatchcase(tool.casefold(), rule.casefold())


def _covers(pattern: str, rule: str) -> bool:
    """Whether it matches all that the rule does, and more."""
    return matches(pattern, rule) and not matches(rule, pattern)


def rule_on(tool: str, unlisted: Right, profile: Policy, *limits: Policy) -> Ruling:
    """The narrowest right. Of equal ones, the earliest policy's is given."""
    default = Ruling(unlisted, profile.source, "", profile.version, profile.profile)
    granted = profile.ruling(tool) or default
    narrowed = filter(None, (policy.ruling(tool) for policy in limits))
    return min([granted, *narrowed], key=lambda ruling: ruling.right.width)
