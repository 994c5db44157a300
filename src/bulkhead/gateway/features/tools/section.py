"""The tenant file's tool servers, and each compartment's tool rights."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from bulkhead.adapters.wording import clip
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.contracts.sections import (
    Applying,
    CompartmentFields,
    Dumping,
    FileModel,
    Section,
)
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.queries.tool_servers import OAuth, ToolServer, ToolServers
from bulkhead.gateway.services.permissions.rules import Rules, check_new_rules
from bulkhead.gateway.services.secrets.recognising import holds_a_credential
from bulkhead.gateway.services.tool_servers.credentials import SECRET_REFERENCE
from bulkhead.gateway.services.tool_servers.variables import VARIABLE_REFERENCE, variables_needed

_SERVER_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_HEADER = re.compile(r"[\w-]+", re.ASCII)


def _switch(value: Any) -> Any:
    return ({} if value else None) if isinstance(value, bool) else value


class ServerSection(ToolServer):
    model_config = ConfigDict(str_strip_whitespace=True)

    oauth: Annotated[
        OAuth | None, BeforeValidator(_switch, json_schema_input_type=OAuth | bool)
    ] = Field(
        default=None, description="Whether, and how, each compartment signs in with `connect`."
    )
    removed: bool = Field(default=False, description="Deletes the server.")

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.removed:
            return self
        if bool(self.url) == bool(self.command):
            raise ValueError("give either `url` or `command`")
        if self.command:
            self._check_program(self.command[0])
        else:
            self._check_address(self.url or "")
        for text in (*self.headers.values(), *self.env.values()):
            if "${" in VARIABLE_REFERENCE.sub("", SECRET_REFERENCE.sub("", text)):
                raise ValueError("write ${secret:NAME} or ${var:NAME}, with the name in capitals")
        if any("${secret" in text for text in (self.url or "", *(self.command or ()))):
            raise ValueError("a secret may stand only in `headers` or `env`, where nothing logs it")
        self._check_variables()
        return self

    def _check_variables(self) -> None:
        if any("${var" in VARIABLE_REFERENCE.sub("", text) for text in self.templates):
            raise ValueError("write a variable as ${var:NAME}, with its name in capitals")
        if "${var" in (self.command[0] if self.command else urlsplit(self.url or "").netloc):
            raise ValueError("a variable cannot choose the program or the host")
        if set(self.chat_vars) & set(VARIABLE_REFERENCE.findall(" ".join(self.read + self.write))):
            raise ValueError("a variable from chat cannot choose a path in `read` or `write`")
        if unused := sorted(set(self.chat_vars) - set(variables_needed(self))):
            raise ValueError(f"`chat_vars` has {clip(unused[0], 40)}, which this server never uses")

    def _check_program(self, program: str) -> None:
        if self.headers or self.oauth:
            raise ValueError("`headers` and `oauth` go with `url`; a program takes `env`")
        if "/" in program and not program.startswith("/"):
            raise ValueError("a program runs in a folder of its own, so give its whole path")
        if not program or (" " in program and not program.startswith("/")):
            raise ValueError('give each word apart, as in command = ["uvx", "some-server"]')
        if self.unconfined and (self.read or self.write):
            raise ValueError("`read` and `write` would limit nothing beside `unconfined = true`")
        for path in (*self.read, *self.write):
            if not path.startswith("/") or not path.isprintable():
                raise ValueError(f"`read` and `write` take whole paths, unlike {clip(path, 40)!r}")

    def _check_address(self, address: str) -> None:
        url = urlsplit(address)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise ValueError("`url` must start https:// or http://")
        if self.env:
            raise ValueError("`env` goes with `command`; an address takes `headers`")
        if self.read or self.write or self.unconfined:
            raise ValueError("`read`, `write` and `unconfined` go with `command`")
        if odd := [name for name in self.headers if not _HEADER.fullmatch(name)]:
            raise ValueError(f"{clip(odd[0], 40)!r} is not a header’s name")
        if self.oauth and "${var" in address:
            raise ValueError("a sign-in is for one address, so with `oauth` it takes no variable")
        if self.oauth and self.oauth.client_id and not self.oauth.issuer:
            raise ValueError("`oauth.client_id` needs `oauth.issuer`, where it was registered")


def _apply_server(
    servers: ToolServers, written: str, section: ServerSection, built_in: Collection[str]
) -> list[str]:
    """A section replaces the whole definition. Returns the plan's lines."""
    name, known = written.strip().lower(), servers.all()
    if section.removed:
        servers.remove(name)
        return [f"- tool server {name}"] if name in known else []
    _check_name(name, known, built_in)
    server = ToolServer.model_validate(section.model_dump(exclude={"removed"}))
    if known.get(name) == server:
        return []
    servers.save(name, server)
    return [f"{'~' if name in known else '+'} tool server {name}"]


def _check_name(name: str, known: Mapping[str, ToolServer], built_in: Collection[str]) -> None:
    """Its tools are NAME_TOOL, and each such name must belong to one server alone."""
    if not _SERVER_NAME.fullmatch(name):
        raise Refusal("a server’s name has up to 32 of a to z, digits, dashes and underscores")
    if any(name == tool.partition("_")[0] for tool in built_in):
        raise Refusal(f"built-in tools start `{name}_`, so choose another name")
    for other in known:
        if name.startswith(f"{other}_") or other.startswith(f"{name}_"):
            raise Refusal(f"its tools’ names could be those of `{other}`, so choose another name")


class Servers(FileModel):
    tool_servers: dict[str, ServerSection] = Field(
        default={}, description="MCP servers, by name. Their tools are called NAME_TOOL."
    )


def _apply(applying: Applying, file: Servers) -> None:
    for written, server in file.tool_servers.items():
        with applying.faults.blaming(f"tool_servers.{written}"):
            servers, built_in = applying.store.tool_servers, applying.built_in_tools
            applying.plan.extend(_apply_server(servers, written, server, built_in))


def _dump(dumping: Dumping) -> None:
    for name, server in dumping.store.tool_servers.all().items():
        if holds_a_credential(server):
            dumping.left_out.append(
                f"Tool server {name} is left out, since it seems to hold a credential. "
                "Write ${secret:NAME} in its place."
            )
            dumping.file.comment(dumping.left_out[-1])
        else:
            fields = server.model_dump(exclude_defaults=True)
            dumping.file.section("tool_servers", name, fields=fields)


class CompartmentTools(FileModel):
    tools: Rules | None = Field(
        default=None, description="Narrows the tool rights of every profile that works in it."
    )


def _apply_rules(applying: Applying, opened: OpenCompartment, entry: CompartmentTools) -> list[str]:
    old = opened.store.tool_policy.current().rules
    if entry.tools is None or entry.tools == old:
        return []
    check_new_rules(entry.tools, old, opened.tenant.tool_servers.all(), applying.built_in_tools)
    opened.store.tool_policy.save(entry.tools, by=OPERATOR)
    return ["tools"]


SECTION = Section(
    model=Servers,
    apply=_apply,
    dump=_dump,
    stand_ins={"tool_servers": lambda _: {"url": "https://unread.invalid", "oauth": True}},
)
COMPARTMENT_FIELDS = CompartmentFields(
    model=CompartmentTools,
    apply=_apply_rules,
    dump=lambda opened: {"tools": dict(opened.store.tool_policy.current().rules) or None},
    after=["tool_servers"],
)
