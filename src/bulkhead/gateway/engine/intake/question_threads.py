"""Opens a thread under a question, where the binding asks for one and no post would make it."""

import asyncio
from dataclasses import replace

import structlog

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.protocol import OpensThreads
from bulkhead.adapters.wording import clip
from bulkhead.routing.envelopes import Envelope

log = structlog.get_logger()

_TITLE_LENGTH = 80
_PATIENCE_SECONDS = 5
"""The channel's later messages wait meanwhile."""


async def with_thread(adapter: OpensThreads, envelope: Envelope, question: str) -> Envelope:
    """The envelope as it was, to be answered in the channel, if no thread can be had."""
    message, here = envelope.message, envelope.location
    assert here is not None
    title = clip(" ".join(question.split()), _TITLE_LENGTH) or "Question"
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await adapter.open_thread(message.address, message.id, title)
    except (PlatformError, TimeoutError) as error:
        log.warning("thread not opened", message=message.key, reason=str(error))
        return envelope
    return replace(envelope, location=replace(here, answers_in_threads=True))
