"""A tool server together with one compartment's credentials for it."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.gateway.store.tool_servers import ToolServer
from bulkhead.gateway.tools.vault import NAME, Opened

SECRET_REFERENCE = re.compile(rf"\$\{{secret:({NAME.pattern})\}}")


class Unavailable(Exception):
    """Nothing was sent to the tool. The text ends a sentence, and anybody here may read it."""


class NoReply(Exception):
    """The call was sent, and may have taken effect. The text is as in `Unavailable`."""


@dataclass(frozen=True, slots=True)
class RemoteTool:
    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool


@dataclass(frozen=True, slots=True)
class ToolReply:
    text: str
    is_error: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """Two are equal when they may share a connection, a list of tools, or cached results."""

    compartment: CompartmentKey
    name: str
    fingerprint: str
    """Of the server's definition, and of which credentials these are."""
    server: ToolServer = field(compare=False)
    secrets: Sequence[str] = field(default=(), compare=False)
    stamps: Sequence[str] = field(default=(), compare=False)
    """The names of those that it carries, and which values they had."""
    headers: Mapping[str, str] = field(compare=False, repr=False)
    env: Mapping[str, str] = field(compare=False, repr=False)
    command_as_written: list[str] | None = field(default=None, compare=False)


def secrets_needed(server: ToolServer) -> list[str]:
    written = [*server.headers.values(), *server.env.values()]
    return sorted({name for text in written for name in SECRET_REFERENCE.findall(text)})


def sign_in_record(name: str, server: ToolServer) -> str:
    """Names the record that says a compartment has connected. A new address needs a new one."""
    return f"connected/{name}/{digest(server.url)[:16]}"


def has_sign_in(name: str, secrets: Opened) -> bool:
    return any(record.startswith(f"connected/{name}/") for record in secrets)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def link_to(name: str, server: ToolServer, compartment: CompartmentKey, secrets: Opened) -> Link:
    """Raises `Unavailable`. `secrets` are the compartment's own, and nothing stands in for one."""
    needed = secrets_needed(server)
    if missing := [secret for secret in needed if secret not in secrets]:
        raise Unavailable(f"it needs `secret set {missing[0]}` here")
    if server.oauth is not None:
        needed.append(sign_in_record(name, server))
        if needed[-1] not in secrets:
            raise Unavailable(f"it needs `connect {name}` here")
    if any(secrets[secret].value is None for secret in needed):
        raise Unavailable("its credentials cannot be decrypted")

    def filled(written: Mapping[str, str]) -> dict[str, str]:
        return {
            key: SECRET_REFERENCE.sub(lambda match: secrets[match[1]].value or "", text)
            for key, text in written.items()
        }

    for secret in SECRET_REFERENCE.findall(" ".join(server.headers.values())):
        value = (secrets[secret].value or "").strip()
        if not (value.isascii() and value.isprintable()):
            raise Unavailable(f"`{secret}` has a character that cannot go in a header")
    stamps = [secrets[secret].stamp for secret in needed]
    return Link(
        compartment=compartment,
        name=name,
        fingerprint=digest(server.model_dump(mode="json"), stamps),
        server=server,
        secrets=needed,
        stamps=stamps,
        headers={key: text.strip() for key, text in filled(server.headers).items()},
        env=filled(server.env),
        command_as_written=server.command,
    )
