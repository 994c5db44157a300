"""Reads what a provider's error means."""

import re

from pydantic_ai import exceptions

_PERMANENT = (
    exceptions.ModelRequestRejectedError,
    exceptions.ModelQuotaExceededError,
    exceptions.UserError,
)
_OVERFLOW = re.compile(r"exceeds? (the )?(available )?context|context (size|length) .*exceeded")
"""How llama.cpp and others word it, whose errors the library does not sort."""
_WINDOW = re.compile(
    r"(?:maximum context length is|context size \(|n_ctx\W+|tokens >|tokens allowed \()\s*(\d{3,})"
)
"""OpenAI, vLLM and OpenRouter; llama.cpp, in two ways; Anthropic; Gemini."""
_ABOUT_THE_REQUEST = (400, 413, 415, 422)
_ABOUT_THE_ACCOUNT_OR_LOAD = (401, 403, 429, 503, 529)


def status_of(error: BaseException) -> int | None:
    return getattr(error, "status_code", None)


def is_overflow(error: Exception) -> bool:
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return True
    return isinstance(error, exceptions.ModelAPIError) and bool(
        _OVERFLOW.search(str(error).lower())
    )


def window_named(error: Exception) -> int | None:
    found = _WINDOW.search(str(error))
    return int(found[1]) if found else None


def was_turned_down(error: BaseException) -> bool:
    """Before the model began to work."""
    if not isinstance(error, exceptions.ModelAPIError):
        return False
    return not error.in_stream and getattr(error, "phase", None) != "read"


def is_permanent(error: Exception) -> bool:
    return isinstance(error, _PERMANENT)


def may_be_about_images(error: Exception) -> bool:
    status = status_of(error)
    if status in _ABOUT_THE_ACCOUNT_OR_LOAD:
        return False
    return status in _ABOUT_THE_REQUEST or "image" in str(error).lower()
