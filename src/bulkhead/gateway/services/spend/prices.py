"""What a model call costs, and what its window is, by the list in genai-prices."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, Self

from bulkhead.gateway.base.loading import load_module
from bulkhead.gateway.services.prompt.entries import IMAGE_TOKENS
from bulkhead.gateway.services.spend.queries import MICROS_IN_A_DOLLAR, Charge

_BYTES_IN_A_TOKEN = 3
_FRAMING_TOKENS = 30
_MOST_IMAGE_TOKENS = 50_000
"""Small models count an image as tens of thousands of tokens, each of them cheap."""
_MOST_HIDDEN_TOKENS = 1_000
"""What a provider may add, such as its own instructions for tools."""


class Usage(Protocol):
    """The price list also reads any finer counts that it has, such as of cached tokens."""

    @property
    def input_tokens(self) -> int: ...

    @property
    def output_tokens(self) -> int: ...


@dataclass(frozen=True, slots=True)
class Tokens:
    input_tokens: int
    output_tokens: int
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_reasoning_tokens: int = 0


@dataclass(frozen=True, slots=True)
class Size:
    """Of a request."""

    text_bytes: int
    images: int

    @classmethod
    def of(cls, texts: Sequence[str], images: int) -> Self:
        return cls(sum(_bytes_in(text) + _FRAMING_TOKENS for text in texts), images)

    @property
    def tokens(self) -> int:
        """An estimate."""
        return self.text_bytes // _BYTES_IN_A_TOKEN + self.images * IMAGE_TOKENS


async def load_price_list() -> None:
    """Call before asking for a charge, or the first one holds up the event loop."""
    await load_module("genai_prices.data")


def provider_of(model: str) -> str:
    return model.partition(":")[0].removesuffix("-chat").removesuffix("-responses")


def charge_for(model: str, usage: Usage) -> Charge:
    from genai_prices import calc_price

    micros = None
    if _is_listed(model):
        with suppress(LookupError, ValueError):
            price = calc_price(usage, model.partition(":")[2], provider_id=provider_of(model))
            micros = math.ceil(price.total_price * MICROS_IN_A_DOLLAR)
    return Charge(model, usage.input_tokens, usage.output_tokens, micros)


@lru_cache
def _is_listed(model: str) -> bool:
    """The list remembers a model that it found, but is searched anew for one that it lacks."""
    from genai_prices.data_snapshot import get_snapshot

    try:
        get_snapshot().find_provider_model(model.partition(":")[2], None, provider_of(model), None)
    except LookupError:
        return False
    return True


def listed_window(model: str, url: str) -> int | None:
    """The address tells who serves it better than the name does."""
    from genai_prices.data_snapshot import get_snapshot

    name = model.partition(":")[2]
    for provider, address in ((None, url), (provider_of(model), None)):
        with suppress(LookupError):
            _, listed = get_snapshot().find_provider_model(name, None, provider, address)
            return listed.context_window
    return None


def charge_for_tokens(model: str, used: int, made: int) -> Charge:
    return charge_for(model, Tokens(used, made))


def dearest(model: str, size: Size, out: int) -> Charge:
    """No token is shorter than a byte, and writing to a provider's cache can cost extra."""
    used = size.text_bytes + size.images * _MOST_IMAGE_TOKENS + _MOST_HIDDEN_TOKENS
    charges = [charge_for(model, Tokens(used, out, cached)) for cached in (0, used)]
    return max(charges, key=lambda charge: charge.micros or 0)


def estimate(model: str, size: Size, written: str, reasoned: int = 0) -> Charge:
    """For a call that was cut off, or whose provider reported nothing."""
    made = _bytes_in(written) // _BYTES_IN_A_TOKEN + reasoned
    return charge_for_tokens(model, size.tokens, made)


def _bytes_in(text: str) -> int:
    return len(text.encode(errors="replace"))
