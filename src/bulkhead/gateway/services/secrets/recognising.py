"""Tells credentials by their names and shapes, so that none is written out."""

import re
from collections.abc import Iterable, Iterator

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.services.tool_servers.credentials import SECRET_REFERENCE

REMOVED = "[removed]"

_NAME = re.compile(r"token|secret|passw|credential|auth(?!or\b)|cookie|api.?key|key$|dsn", re.I)
_SHAPE = re.compile(
    r"\b(?:xox[a-z]|xapp|sk|gh[pousr]|github_pat)[-_][\w-]{16,}"
    r"|(?<![\w-])[\w-]{23,28}\.[\w-]{6,7}\.[\w-]{27,}"  # Discord's.
    r"|(?<=://)[^\s/:@]+:[^\s/@]+(?=@)",  # A password in an address.
    re.ASCII,
)
_OPTION = re.compile(r"^--?([\w-]+)|(?<![\w-])([\w-]+)[=:]")


def credentials_in(settings: object) -> Iterator[str]:
    """The texts that stand under a name such as `botToken`, however deep."""
    pending: list[tuple[str, object]] = [("", settings)]
    seen: set[int] = set()  # YAML can repeat one list without end.
    while pending:
        name, value = pending.pop()
        if isinstance(value, str):
            if _NAME.search(name) and len(value.strip()) >= limits.SHORTEST_SECRET:
                yield value.strip()
        elif isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            items = value.items() if isinstance(value, dict) else ((name, item) for item in value)
            pending += [(str(key), item) for key, item in items]


def without_credentials(text: str, known: Iterable[str] = ()) -> str:
    for credential in sorted(known, key=len, reverse=True):
        text = text.replace(credential, REMOVED)
    return _SHAPE.sub(REMOVED, text)


def holds_a_credential(server: ToolServer) -> bool:
    """Whether one seems to be written out, in place of `${secret:NAME}`."""
    values = server.headers | server.env
    literal = {name: text for name, text in values.items() if not SECRET_REFERENCE.search(text)}
    words = [server.url or "", *(server.command or ())]
    options = [flag or name for word in words for flag, name in _OPTION.findall(word)]
    named = any(credentials_in(literal)) or any(map(_NAME.search, options))
    return named or any(map(_SHAPE.search, [*words, *values.values()]))
