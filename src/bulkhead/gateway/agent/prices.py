"""What a model call costs, by the price list that comes with pydantic-ai."""

import math
from collections.abc import Sequence
from contextlib import suppress

from genai_prices import calc_price
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
)
from pydantic_ai.usage import RequestUsage

from bulkhead.gateway.agent.protocol import Tool, tools_as_text
from bulkhead.gateway.memory.entries import IMAGE_TOKENS
from bulkhead.gateway.store.spend import MICROS_IN_A_DOLLAR, Charge

_BYTES_IN_A_TOKEN = 3
_FRAMING_TOKENS = 30
_MOST_IMAGE_TOKENS = 50_000
"""Small models count an image as tens of thousands of tokens, each of them cheap."""
_MOST_HIDDEN_TOKENS = 1_000
"""What a provider may add, such as its own instructions for tools."""


def provider_of(model: str) -> str:
    return model.partition(":")[0].removesuffix("-chat").removesuffix("-responses")


def charge_for(model: str, usage: RequestUsage) -> Charge:
    micros = None
    with suppress(LookupError, ValueError):
        price = calc_price(usage, model.partition(":")[2], provider_id=provider_of(model))
        micros = math.ceil(price.total_price * MICROS_IN_A_DOLLAR)
    return Charge(model, usage.input_tokens, usage.output_tokens, micros)


def charge_for_tokens(model: str, used: int, made: int) -> Charge:
    return charge_for(model, RequestUsage(input_tokens=used, output_tokens=made))


def dearest(
    model: str, messages: Sequence[ModelMessage], tools: Sequence[Tool], out: int
) -> Charge:
    """No token is shorter than a byte, and writing to a provider's cache can cost extra."""
    size, images = _measure(messages, tools)
    used = size + images * _MOST_IMAGE_TOKENS + _MOST_HIDDEN_TOKENS
    cached = RequestUsage(input_tokens=used, cache_write_tokens=used, output_tokens=out)
    charges = [charge_for_tokens(model, used, out), charge_for(model, cached)]
    return max(charges, key=lambda charge: charge.micros or 0)


def estimate(messages: Sequence[ModelMessage], tools: Sequence[Tool], text: str) -> RequestUsage:
    """For a call that was cut off, or whose provider reported nothing."""
    size, images = _measure(messages, tools)
    return RequestUsage(
        input_tokens=size // _BYTES_IN_A_TOKEN + images * IMAGE_TOKENS,
        output_tokens=len(text.encode(errors="replace")) // _BYTES_IN_A_TOKEN,
    )


def _measure(messages: Sequence[ModelMessage], tools: Sequence[Tool]) -> tuple[int, int]:
    """The bytes of text, and the number of images."""
    texts, images = [tools_as_text(tools)], 0
    for part in (part for message in messages for part in message.parts):
        content = getattr(part, "content", None) or getattr(part, "args", "")
        for item in content if isinstance(content, list) else [content]:
            if isinstance(item, BinaryContent):
                images += 1
            else:
                texts.append(str(item))
    return sum(len(text.encode(errors="replace")) + _FRAMING_TOKENS for text in texts), images
