"""Mentions as people type them (`@Guest`, `#staff`), and as the gateway reads them."""

import re

from bulkhead.adapters.sandbox.demo import BOT_NAME, CHANNELS, PEOPLE

_TOKENS = {
    **{f"@{person.name}": f"<@{person.id}>" for person in PEOPLE.values()},
    **{f"#{c.id}": f"<#{c.id}>" for c in CHANNELS.values() if c.has_threads},
}
_TOKENS_BY_LOWER_CASE = {name.lower(): token for name, token in _TOKENS.items()}


def _whole_word(pattern: str) -> re.Pattern[str]:
    # ASCII, since other scripts put no space after a name, and fold their letter case onto ours.
    return re.compile(rf"(?<![\w</])(?:{pattern})(?![\w-]|\.\w)", re.IGNORECASE | re.ASCII)


_BOT = _whole_word(f"@{BOT_NAME}")
_OTHER = _whole_word("|".join(map(re.escape, _TOKENS)))


def mentions_bot(typed: str) -> bool:
    return _BOT.search(typed) is not None


def addresses_other(typed: str) -> bool:
    return typed.startswith("@") and _OTHER.match(typed) is not None


def for_gateway(typed: str) -> str:
    """As in `Message.text`."""
    without_bot = _BOT.sub("", typed).strip()
    return _OTHER.sub(lambda name: _TOKENS_BY_LOWER_CASE[name[0].lower()], without_bot)


def with_names(html: str) -> str:
    """Shows the gateway's mentions by name, as a platform's own client would."""
    for name, token in _TOKENS.items():
        html = html.replace(f"&lt;{token[1:-1]}&gt;", name)
    return html
