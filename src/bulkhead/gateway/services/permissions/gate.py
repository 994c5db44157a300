"""The one permission gate. Every tool is offered, and every call is made, on its ruling."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, Self

from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.services.tool_servers.void_rules import VoidRule, void_rules
from bulkhead.routing.bindings import Profile
from bulkhead.routing.ids import ProfileId
from bulkhead.routing.policy import Policy, Right, Ruling, Source, matches, rule_on
from bulkhead.routing.scope import Scope


class BuiltInRule(Protocol):
    """The part of a built-in tool's declaration that the gate goes by."""

    @property
    def default_right(self) -> Right: ...

    @property
    def needs_a_person(self) -> bool: ...


BuiltIn = Mapping[str, BuiltInRule]


@dataclass(frozen=True)
class Gate:
    """The policies as one transaction saw them. Read them again for each call."""

    chains: tuple[tuple[Profile, ...], ...]
    """A profile and those that it has consulted, who may use only what all of them may.

    There is one chain, except for a team as a whole, which may use what any stage may.
    """
    limits: tuple[Policy, ...]
    built_in: BuiltIn
    """Any other tool is denied where the profile has no rule for it."""
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The tools of each server whose list is known."""

    def knowing(self, names: Mapping[str, Sequence[str]]) -> Self:
        """Rule on a server's tool only with this, or a misspelt guard would guard nothing."""
        return replace(self, names=names)

    def ruling(self, tool: str) -> Ruling:
        unlisted = self.built_in[tool].default_right if tool in self.built_in else Right.DENY
        narrowest = [
            min((rule_on(tool, unlisted, policy, *self._limits) for policy in chain), key=_width)
            for chain in self._grants
        ]
        return max(narrowest, key=_width)

    def denies(self, tool: str) -> bool:
        return self.ruling(tool).right is Right.DENY

    def may_use(self, server: str) -> bool:
        """False if none of its tools is granted, so that it need not be contacted."""
        is_shut = any(policy.denies_all_under(f"{server}_") for policy in self.limits)
        return self.grants_any_of(server) and not is_shut

    def grants(self, tool: str) -> bool:
        """Whether the profiles do, whatever the other policies then take away."""
        return not replace(self, limits=()).denies(tool)

    def grants_any_of(self, server: str) -> bool:
        prefix = f"{server}_"
        return any(all(each.may_grant_under(prefix) for each in chain) for chain in self._grants)

    def approvers(self, tool: str) -> list[str]:
        """Those of the first profile that names any, if it or the compartment says to ask."""
        compartments = [policy for policy in self._limits if policy.source is Source.COMPARTMENT]
        for profile, own in zip(self.chains[0], self._grants[0], strict=True):
            rulings = [policy.ruling(tool) for policy in (own, *compartments)]
            if profile.approvers and any(r and r.right is Right.ASK for r in rulings):
                return sorted(profile.approvers)
        return []

    @property
    def rules(self) -> list[str]:
        granting = [rule for chain in self.chains for profile in chain for rule in profile.tools]
        return sorted({*granting, *(rule for policy in self.limits for rule in policy.rules)})

    @property
    def consults(self) -> tuple[ProfileId, ...]:
        return self.chains[0][-1].consults

    @property
    def void_rules(self) -> list[VoidRule]:
        granting = {policy.profile: policy for chain in self._grants for policy in chain}
        policies = [*granting.values(), *self.limits]
        return [void for policy in policies for void in void_rules(policy, self.names)]

    @cached_property
    def _grants(self) -> list[list[Policy]]:
        return [[self._informed(policy_of(each)) for each in chain] for chain in self.chains]

    @cached_property
    def _limits(self) -> list[Policy]:
        return [self._informed(policy) for policy in self.limits]

    def _informed(self, policy: Policy) -> Policy:
        for server, tools in self.names.items():
            policy = policy.knowing(f"{server}_", tools)
        return policy


def gate_of(
    store: TenantStore,
    compartment: CompartmentStore,
    scope: Scope,
    built_in: BuiltIn,
    *,
    lent: Sequence[ProfileId] = (),
    scheduled: bool = False,
) -> Gate:
    """`scope` must hold its profile's current version. `lent` are those that act for it."""
    team = scope.profile.team
    if team and not lent:
        stages = store.profiles.by_id([stage.profile for stage in team.stages])
        chains: list[tuple[Profile, ...]] = [(profile,) for profile in stages.values()]
    else:
        current, own = store.profiles.by_id(lent), [] if team else [scope.profile]
        chains = [(*own, *(current[profile] for profile in lent))]
    most = Right.DENY if scheduled else Right.ASK
    fixed = {name: most for name, tool in built_in.items() if tool.needs_a_person}
    limits = (
        compartment.tool_policy.current(),
        store.person_policies.current(scope.person),
        Policy(Source.BULKHEAD, rules=fixed),
    )
    return Gate(tuple(chains), limits, built_in)


def policy_of(profile: Profile) -> Policy:
    return Policy(Source.PROFILE, profile.version, profile.tools, profile.name)


def _width(ruling: Ruling) -> int:
    return ruling.right.width


def describe_ruling(ruling: Ruling, tool: str = "") -> str:
    """In Markdown. A rule has only the characters of a tool's name, and `*`."""
    if ruling.source is Source.BULKHEAD:
        return f"{ruling.right}, by a fixed rule"
    by = f"rule `{ruling.rule}`" if ruling.rule else "default, as there is no rule"
    owner = f"profile `{ruling.profile}`" if ruling.profile else f"the {ruling.source}"
    is_void = tool and ruling.rule and not matches(ruling.rule, tool)
    void = ". That rule names no tool, so it holds for this one" if is_void else ""
    return f"{ruling.right}, by {by} in the policy of {owner}, version {ruling.version}{void}"
