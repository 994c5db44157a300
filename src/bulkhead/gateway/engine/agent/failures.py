"""Reads what a provider's error means, whichever client raised it."""

import re

_OVERFLOW = re.compile(
    r"exceeds? (the )?(available )?context|context (size|length) .*exceeded|context_length_exceeded"
    r"|maximum context length|exceeded max context length|reduce the length of the messages"
)
_WINDOW = re.compile(
    r"(?:maximum context length is|context size \(|n_ctx\W+|tokens >|tokens allowed \()\s*(\d{3,})"
)
"""OpenAI, vLLM and OpenRouter; llama.cpp, in two ways; Anthropic; Gemini."""
_ABOUT_THE_REQUEST = (400, 413, 415, 422)
_ABOUT_THE_ACCOUNT_OR_LOAD = (401, 403, 429, 503, 529)


def says_overflow(text: str) -> bool:
    return bool(_OVERFLOW.search(text.lower()))


def window_named(error: Exception) -> int | None:
    found = _WINDOW.search(str(error))
    return int(found[1]) if found else None


def may_be_about_images(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    if status in _ABOUT_THE_ACCOUNT_OR_LOAD:
        return False
    return status in _ABOUT_THE_REQUEST or "image" in str(error).lower()
