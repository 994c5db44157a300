"""Blanks a compartment's secrets out of whatever a tool server sends back."""

import base64
import html
import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, quote_plus

from bulkhead.gateway.base import limits
from bulkhead.gateway.services.secrets.vault import NAME, Opened

BLANK = "[secret]"

_CREDENTIAL_FIELD = re.compile(r'"\w*(?:token|secret|key|password)"\s*:\s*"((?:[^"\\]|\\.)+)"')


class Redactor:
    def __init__(self, *held: Opened) -> None:
        values = {value for secrets in held for value in _values(secrets)}
        forms = {form for value in values for form in _forms(value)}
        long_enough = [form for form in forms if len(form) >= limits.SHORTEST_SECRET]
        # The longest first, since one secret may hold another.
        self._forms = sorted(long_enough, key=len, reverse=True)

    def text(self, text: str) -> str:
        for form in self._forms:
            text = text.replace(form, BLANK)
        return text

    def unfinished(self, text: str) -> str:
        """For the start of a stream, whose last characters may be the first of a secret."""
        text = self.text(text)
        return text[: min((_where_begun(form, text) for form in self._forms), default=len(text))]

    def content(self, content: bytes) -> bytes:
        for form in self._forms:
            content = content.replace(form.encode(), BLANK.encode())
        return content

    def json(self, value: Any) -> Any:
        match value:
            case str():
                return self.text(value)
            case list():
                return [self.json(item) for item in value]
            case dict():
                return {self.text(key): self.json(item) for key, item in value.items()}
        return value


def _where_begun(form: str, text: str) -> int:
    """From where the rest of the text is the start of this form. Its length, if nowhere."""
    position = text.find(form[0], max(len(text) - len(form), 0))
    while position >= 0 and not form.startswith(text[position:]):
        position = text.find(form[0], position + 1)
    return position if position >= 0 else len(text)


def _values(secrets: Opened) -> Iterator[str]:
    """An OAuth record, or a secret that is JSON, has credentials in its fields."""
    for name, secret in secrets.items():
        if secret.value and NAME.fullmatch(name):
            yield secret.value.strip()
        yield from _CREDENTIAL_FIELD.findall(secret.value or "")


def _forms(value: str) -> Iterator[str]:
    """As it is, and in the encodings that servers echo it in by accident."""
    yield from (value, quote(value), quote(value, safe=""), quote_plus(value), html.escape(value))
    for escaped in (json.dumps(value), json.dumps(value, ensure_ascii=False)):
        yield from (escaped[1:-1], escaped[1:-1].replace("/", "\\/"))
    raw = value.encode()
    for skipped in range(3):  # Inside a longer text, Base64 depends on where the value begins.
        whole_groups = raw[skipped : len(raw) - (len(raw) - skipped) % 3]
        yield base64.b64encode(whole_groups).decode()
        yield base64.urlsafe_b64encode(whole_groups).decode()
