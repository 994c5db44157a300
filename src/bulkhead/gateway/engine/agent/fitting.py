"""Keeps a turn's tools and their results from outgrowing the model's window."""

from collections.abc import Sequence

from bulkhead.gateway.base import limits
from bulkhead.gateway.engine.agent.protocol import Tool, tools_as_text
from bulkhead.gateway.engine.agent.request import Round
from bulkhead.gateway.services.prompt.entries import as_json, start_of, tokens

_CUT = "\n[Cut, for lack of room. If you need the rest, ask for it alone.]"
_KEPT_TOKENS = 40
_SERVERS_SHARE = 0.4


def tools_that_fit(of_servers: Sequence[Tool], built_ins: int, budget: int) -> list[Tool]:
    """The first of the servers' tools, as many as a prompt has room for."""
    kept, room = [], budget * _SERVERS_SHARE
    for tool in of_servers[: limits.TOOLS_IN_A_PROMPT - built_ins]:
        room -= tokens(tools_as_text([tool]))
        if room < 0:
            break
        kept.append(tool)
    return kept


def fitted(rounds: Sequence[Round], allowance: int) -> list[Round]:
    """The newest results have the room, and older ones shrink. So a model can page on and on."""
    kept = []
    for each in reversed(rounds):
        results = each.results
        if _cost(results) > allowance:
            share = max(allowance // len(results), _KEPT_TOKENS)
            results = [_cut(result, share) for result in results]
        allowance -= _cost(results)
        kept.append(Round(each.response, results, each.added))
    return kept[::-1]


def _cost(results: Sequence[str]) -> int:
    return sum(tokens(as_json(result)) for result in results)


def _cut(result: str, allowance: int) -> str:
    start = start_of(result, allowance)
    return result if start == result else start + _CUT
