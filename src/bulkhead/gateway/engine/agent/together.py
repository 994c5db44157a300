"""Runs tool calls at the same time."""

import asyncio
from collections.abc import Awaitable, Sequence
from typing import TypeVar

from bulkhead.gateway.engine.agent.protocol import AwaitsApproval

T = TypeVar("T")


async def side_by_side(calls: Sequence[Awaitable[T]]) -> list[T]:
    """The results of those that need no approval. A failure is raised once all have ended."""
    results = []
    for outcome in await asyncio.gather(*calls, return_exceptions=True):
        if not isinstance(outcome, BaseException):
            results.append(outcome)
        elif not isinstance(outcome, AwaitsApproval):
            raise outcome
    return results
