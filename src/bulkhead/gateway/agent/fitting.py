"""Keeps a turn's tool results from outgrowing the model's window, however many there are."""

from collections.abc import Sequence

from bulkhead.gateway.agent.request import Round
from bulkhead.gateway.memory.entries import as_json, start_of, tokens

_CUT = "\n[Cut, for lack of room. If you need the rest, ask for it alone.]"
_KEPT_TOKENS = 40


def fitted(rounds: Sequence[Round], allowance: int) -> list[Round]:
    """The newest results have the room, and older ones shrink. So a model can page on and on."""
    kept = []
    for each in reversed(rounds):
        results = each.results
        if _cost(results) > allowance:
            share = max(allowance // len(results), _KEPT_TOKENS)
            results = [_cut(result, share) for result in results]
        allowance -= _cost(results)
        kept.append(Round(each.response, results))
    return kept[::-1]


def _cost(results: Sequence[str]) -> int:
    return sum(tokens(as_json(result)) for result in results)


def _cut(result: str, allowance: int) -> str:
    start = start_of(result, allowance)
    return result if start == result else start + _CUT
