"""The tenant file's tool policies and tool servers: what may be written, and applying it."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, ConfigDict, model_validator

from bulkhead.adapters.wording import clip, did_you_mean
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.queries.tool_servers import OAuth, ToolServer, ToolServers
from bulkhead.gateway.services.tool_servers.credentials import SECRET_REFERENCE
from bulkhead.gateway.services.tool_servers.variables import VARIABLE_REFERENCE, variables_needed
from bulkhead.routing.policy import Policy, Right, Source

_RULE = re.compile(r"[A-Za-z0-9_*-]{1,200}")
_SERVER_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_HEADER = re.compile(r"[\w-]+", re.ASCII)


def check_rule(rule: str, servers: Mapping[str, ToolServer], built_in: Collection[str]) -> None:
    """A rule that can match nothing is a slip, and would deny or allow nothing in silence."""
    if not _RULE.fullmatch(rule):
        raise Refusal("A rule is a tool’s name, such as `tracker_refund`, or `tracker_*`.")
    policy = Policy(Source.PROFILE, rules={rule: Right.ALLOW})
    if any(map(policy.ruling, built_in)) or any(policy.may_grant_under(f"{s}_") for s in servers):
        return
    hint = did_you_mean(rule, [*built_in, *(f"{server}_*" for server in servers)])
    raise Refusal(f"`{rule}` matches no built-in tool and no tool server.{hint}")


def check_new_rules(
    rules: Mapping[str, Right],
    stored: Mapping[str, Right],
    servers: Mapping[str, ToolServer],
    built_in: Collection[str],
) -> None:
    """The refusal has a line for each bad one. A stored one may have outlived its server."""
    faults = []
    for rule in rules:
        try:
            if rule not in stored:
                check_rule(rule, servers, built_in)
        except Refusal as refusal:
            faults.append(str(refusal))
    if faults:
        raise Refusal("\n".join(faults))


def _few_enough(rules: dict[str, Right]) -> dict[str, Right]:
    if len(rules) > limits.RULES_IN_A_POLICY:
        raise ValueError(f"a policy may have {limits.RULES_IN_A_POLICY} rules at most")
    return rules


_Right = Annotated[Right, BeforeValidator(lambda v: v.strip().lower() if isinstance(v, str) else v)]
Rules = Annotated[dict[str, _Right], AfterValidator(_few_enough)]


def _switch(value: Any) -> Any:
    return ({} if value else None) if isinstance(value, bool) else value


class ServerSection(ToolServer):
    model_config = ConfigDict(str_strip_whitespace=True)

    oauth: Annotated[
        OAuth | None, BeforeValidator(_switch, json_schema_input_type=OAuth | bool)
    ] = None
    removed: bool = False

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


def apply_server(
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
