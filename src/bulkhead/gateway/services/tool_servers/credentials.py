"""A tool server together with one compartment's credentials and variables for it."""

import hashlib
import json
import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.services.secrets.vault import NAME, Opened
from bulkhead.gateway.services.tool_servers.variables import (
    VARIABLE_REFERENCE,
    Values,
    is_taken,
    variables_needed,
)

SECRET_REFERENCE = re.compile(rf"\$\{{secret:({NAME.pattern})\}}")
_REFERENCE = re.compile(f"{SECRET_REFERENCE.pattern}|{VARIABLE_REFERENCE.pattern}")


class Unavailable(Exception):
    """Nothing was sent to the tool. The text ends a sentence, and is for staff."""


class Lacking(Unavailable):
    """The compartment has yet to be given a secret, a variable or a sign-in."""


class NoReply(Exception):
    """The call was sent, and may have taken effect. The text is as in `Unavailable`."""


@dataclass(frozen=True, slots=True)
class RemoteTool:
    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool
    is_sound: bool = True
    """False if its schema is not valid, which would fail every request to the model."""


@dataclass(frozen=True, slots=True)
class ToolReply:
    text: str
    is_error: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerCredentials:
    """Two are equal when they may share a connection, a list of tools, or cached results."""

    compartment: CompartmentKey
    name: str
    fingerprint: str
    """Of the server's definition, the variables' values, and which credentials these are."""
    server: ToolServer = field(compare=False)
    """With the compartment's variables in its address or arguments."""
    secrets: Sequence[str] = field(default=(), compare=False)
    stamps: Sequence[str] = field(default=(), compare=False)
    """The names of those that it carries, and which values they had."""
    variables: Mapping[str, str] = field(default_factory=dict, compare=False)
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


def lacking(name: str, server: ToolServer, secrets: Container[str], variables: Values) -> list[str]:
    """The commands that a compartment still needs before it can use the server."""
    commands = [f"secret set {each}" for each in secrets_needed(server) if each not in secrets]
    for each in variables_needed(server):
        if not (each in variables and is_taken(each, variables[each], server)):
            commands.append(f"{'' if each in server.chat_vars else 'bulkhead '}var set {each}")
    if server.oauth is not None and sign_in_record(name, server) not in secrets:
        commands.append(f"connect {name}")
    return commands


def credentials_for(
    name: str,
    server: ToolServer,
    compartment: CompartmentKey,
    secrets: Opened,
    variables: Values | None = None,
) -> ServerCredentials:
    """Raises `Unavailable`. Both are the compartment's own, and nothing stands in for one."""
    variables = variables or {}
    if commands := lacking(name, server, secrets, variables):
        raise Lacking(f"it needs {' and '.join(f'`{each}`' for each in commands)} here")
    needed = secrets_needed(server)
    if server.oauth is not None:
        needed.append(sign_in_record(name, server))
    if any(secrets[secret].value is None for secret in needed):
        raise Unavailable("its credentials cannot be decrypted")
    values = {each: variables[each].value for each in variables_needed(server)}

    def value_of(match: re.Match[str]) -> str:
        return (secrets[match[1]].value or "") if match[1] else values[match[2]]

    def filled(written: Mapping[str, str]) -> dict[str, str]:
        # In one pass, so that no value is read as a reference in its turn.
        return {key: _REFERENCE.sub(value_of, text) for key, text in written.items()}

    for match in _REFERENCE.finditer(" ".join(server.headers.values())):
        value = value_of(match).strip()
        if not (value.isascii() and value.isprintable()):
            reference = match[1] or match[2]
            raise Unavailable(f"`{reference}` has a character that cannot go in a header")
    stamps = [secrets[secret].stamp for secret in needed]
    return ServerCredentials(
        compartment=compartment,
        name=name,
        fingerprint=digest(server.model_dump(mode="json"), stamps, values),
        server=_with_variables(server, values) if values else server,
        secrets=needed,
        stamps=stamps,
        variables=values,
        headers={key: text.strip() for key, text in filled(server.headers).items()},
        env=filled(server.env),
        command_as_written=server.command,
    )


def _with_variables(server: ToolServer, values: Mapping[str, str]) -> ToolServer:
    def filled(text: str, encode: Callable[[str], str] = str) -> str:
        return VARIABLE_REFERENCE.sub(lambda match: encode(values[match[1]]), text)

    if server.url:
        url = filled(server.url, lambda value: quote(value, safe=""))
        return server.model_copy(update={"url": url})
    for argument in server.command or ():
        if (first := VARIABLE_REFERENCE.match(argument)) and values[first[1]].startswith("-"):
            raise Unavailable(f"`{first[1]}` starts with a dash, so it would be read as an option")
    written = {"command": server.command or [], "read": server.read, "write": server.write}
    return server.model_copy(update={key: list(map(filled, written[key])) for key in written})
