"""Rules that name no tool of their server, in words."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bulkhead.adapters.wording import one_of
from bulkhead.routing.policy import Policy, Right

_NEAREST = 3


@dataclass(frozen=True, slots=True)
class VoidRule:
    policy: Policy
    rule: str
    server: str
    tools: Sequence[str]

    @property
    def is_guard(self) -> bool:
        return self.policy.rules[self.rule] is not Right.ALLOW

    @property
    def mistake(self) -> str:
        nearest = self._nearest()
        hint = f"Did you mean {one_of(nearest)}?" if nearest else "It has no tools."
        return f"`{self.rule}` names no tool of `{self.server}`. {hint}"

    def describe(self) -> str:
        """The mistake, whose it is, and what comes of it."""
        found = f"In the policy of {self.policy.owner}, {self.mistake}"
        if not self.is_guard:
            return found
        return (
            f"{found} Until it is mended, its `{self.policy.rules[self.rule]}` holds for every "
            f"tool of `{self.server}` that this policy does not name."
        )

    def _nearest(self) -> list[str]:
        """By what follows the server's name, which all of them share."""
        prefix = f"{self.server}_"
        meant = self.rule.casefold().removeprefix(prefix).strip("*")
        tools = {tool.casefold().removeprefix(prefix): tool for tool in self.tools}
        holding = sorted((own for own in tools if meant in own), key=len)
        nearest = (
            holding
            or difflib.get_close_matches(meant, tools, _NEAREST)
            or difflib.get_close_matches(meant, tools, _NEAREST, cutoff=0)
        )
        return [tools[own] for own in nearest[:_NEAREST]]


def void_rules(policy: Policy, names: Mapping[str, Sequence[str]]) -> list[VoidRule]:
    """`names` holds the tools of each server whose list is known."""
    return [
        VoidRule(policy, rule, server, tools)
        for server, tools in names.items()
        for rule in policy.unmatched(f"{server}_", tools)
    ]
