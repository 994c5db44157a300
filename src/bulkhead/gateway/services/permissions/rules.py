"""The rules of a tool policy: what may be written, in chat or in a tenant file."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from bulkhead.adapters.wording import did_you_mean
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.routing.policy import Policy, Right, Source

_RULE = re.compile(r"[A-Za-z0-9_*-]{1,200}")


def check_rule(rule: str, servers: Mapping[str, ToolServer], built_in: Collection[str]) -> None:
    """A rule that can match nothing is a slip, and would deny or allow nothing in silence."""
    if not _RULE.fullmatch(rule):
        raise Refusal("A rule is a tool’s name, such as `tracker_refund`, or `tracker_*`.")
    policy = Policy(Source.PROFILE, rules={rule: Right.ALLOW})
    if any(map(policy.ruling, built_in)) or any(policy.may_grant_under(f"{s}_") for s in servers):
        return
    hint = did_you_mean(rule, [*built_in, *(f"{server}_*" for server in servers)])
    raise Refusal(f"`{rule}` matches no built-in tool and no tool server.{hint}")


def check_new_rules(
    rules: Mapping[str, Right],
    stored: Mapping[str, Right],
    servers: Mapping[str, ToolServer],
    built_in: Collection[str],
) -> None:
    """The refusal has a line for each bad one. A stored one may have outlived its server."""
    faults = []
    for rule in rules:
        try:
            if rule not in stored:
                check_rule(rule, servers, built_in)
        except Refusal as refusal:
            faults.append(str(refusal))
    if faults:
        raise Refusal("\n".join(faults))


def _few_enough(rules: dict[str, Right]) -> dict[str, Right]:
    if len(rules) > limits.RULES_IN_A_POLICY:
        raise ValueError(f"a policy may have {limits.RULES_IN_A_POLICY} rules at most")
    return rules


_Right = Annotated[Right, BeforeValidator(lambda v: v.strip().lower() if isinstance(v, str) else v)]
Rules = Annotated[dict[str, _Right], AfterValidator(_few_enough)]
