"""Keeps what people and tools wrote from being read as a chat template's own tokens.

Many servers take a literal `<|im_start|>` for the start of a message, in whatever role follows.
An invisible character inside it prevents that, and is taken out of what the model copies.
"""

import re
from typing import Any

_JOINER = "\u200d"
_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff"
"""A model may copy the joiner as any of these."""
_BAR = "[|\uff5c]"
_NAME = rf'[^\s<>|\uff5c"{_INVISIBLE}]{{1,64}}'
_REST_BY_FIRST_CHARACTER = {
    "<": [
        rf"{_BAR}{_NAME}{_BAR}>",  # ChatML, Llama, DeepSeek and most others
        r"\|[a-z_]{1,32}>|[a-z_]{1,32}\|>|(?:start|end)_of_turn>",  # Gemma
        r"seed:[be]os>|\[(?:begin|end)\u2581of\u2581sentence\]>",  # Seed
        r"(?:reserved|extra_id|SPECIAL)_\d{1,3}>",  # Baichuan and Nemotron
    ],
    r"\[": [
        r"/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS|TOOL_CALLS)\]",  # Mistral
        r"\|[a-z]{1,16}\|\]",  # EXAONE
        r"e~\[",  # MiniMax
    ],
    r"\]": [r"~b\]|~!b\["],  # MiniMax
}
_SHAPES = [(first, "|".join(rests)) for first, rests in _REST_BY_FIRST_CHARACTER.items()]
_START = re.compile("|".join(f"{first}(?={rest})" for first, rest in _SHAPES))
_ADDED = re.compile("|".join(f"(?<={first})[{_INVISIBLE}](?={rest})" for first, rest in _SHAPES))
_ANY_INVISIBLE = re.compile(f"[{_INVISIBLE}]")


def disarmed(value: Any) -> Any:
    """Every string in it, however deep."""
    match value:
        case str():
            return _START.sub(rf"\g<0>{_JOINER}", value)
        case list():
            return [disarmed(each) for each in value]
        case {"type": "image_url"}:  # Megabytes, and no text.
            return value
        case dict():
            return {key: disarmed(each) for key, each in value.items()}
    return value


def restored(text: str) -> str:
    return _ADDED.sub("", text) if _ANY_INVISIBLE.search(text) else text
