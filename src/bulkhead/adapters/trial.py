"""The optional capability of making, for `bulkhead doctor`, each call that a turn depends on."""

from collections.abc import Awaitable, Collection
from dataclasses import dataclass, field
from typing import Protocol, TypeVar, runtime_checkable

from bulkhead.adapters.errors import LookupFailed, PlatformError, RateLimited
from bulkhead.routing.ids import ChannelId
from bulkhead.routing.places import Space

T = TypeVar("T")


@dataclass(slots=True)
class Trial:
    answered: list[str] = field(default_factory=list)
    """The names of the calls that worked."""
    failed: list[str] = field(default_factory=list)
    """Each names its call and its error."""
    limited: list[str] = field(default_factory=list)
    """The same, for a rate limit, which a turn would wait out."""
    had_channel: bool = True
    """False if the bot is in none, so that the calls about one were not made."""

    async def make(self, name: str, call: Awaitable[T]) -> T | None:
        try:
            result = await call
        except PlatformError as error:
            told_to_wait = isinstance(error, LookupFailed) and error.retry_after is not None
            passing = told_to_wait or isinstance(error, RateLimited)
            described = str(error) if name in str(error) else f"{name}: {error}"
            (self.limited if passing else self.failed).append(described)
            return None
        self.answered.append(name)
        return result


@runtime_checkable
class TriesCalls(Protocol):
    async def try_calls(self, space: Space, bound: Collection[ChannelId], *, groups: bool) -> Trial:
        """In one channel, a bound one if it can. Nothing is posted. Raises `LookupFailed`."""
