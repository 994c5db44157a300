"""A profile's `agent` in the tenant file, which is the only place where one can be named."""

import re
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from bulkhead.adapters.wording import clip
from bulkhead.gateway.contracts.sections import Dumping, FileModel
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.services.secrets.recognising import holds_a_credential
from bulkhead.gateway.services.tool_servers.credentials import SECRET_REFERENCE
from bulkhead.gateway.services.tool_servers.variables import VARIABLE_REFERENCE
from bulkhead.routing.bindings import Agent, Profile

_FACTORY = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*:[^\W\d][\w.]*")
_HEADER = re.compile(r"[\w-]+", re.ASCII)


class AgentSection(FileModel):
    url: str | None = Field(default=None, description="An agent that speaks A2A.")
    headers: dict[str, str] = Field(
        default={},
        description="Sent with each request. A value may hold ${secret:NAME} or ${var:NAME}.",
    )
    core: str | None = Field(
        default=None, description="In place of `url`: a Python core, as module:factory."
    )

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.url is not None and self.core is not None:
            raise ValueError("give either `url` or `core`")
        if self.core is not None and not _FACTORY.fullmatch(self.core):
            raise ValueError("write `core` as module:factory")
        if self.url is not None:
            _check_address(self.url)
        elif self.headers:
            raise ValueError("`headers` go with `url`")
        for name, value in self.headers.items():
            _check_header(name, value)
        return self

    def agent(self) -> Agent | None:
        if self.url or self.core:
            return Agent(url=self.url, headers=self.headers, core=self.core)
        return None


def _check_address(address: str) -> None:
    url = urlsplit(address)
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError("`url` must start https:// or http://")
    if "@" in url.netloc or url.query or url.fragment:
        raise ValueError("`url` is a host and a path alone; a credential goes in `headers`")
    if "${" in url.netloc + VARIABLE_REFERENCE.sub("", url.path):
        raise ValueError("`url` takes no secret, and ${var:NAME} only in its path")


def _check_header(name: str, value: str) -> None:
    if not _HEADER.fullmatch(name):
        raise ValueError(f"{clip(name, 40)!r} is not a header’s name")
    if not (value.isascii() and value.isprintable()):
        raise ValueError(f"the value of {name} has a character that cannot go in a header")
    if "${" in VARIABLE_REFERENCE.sub("", SECRET_REFERENCE.sub("", value)):
        raise ValueError("write ${secret:NAME} or ${var:NAME}, with the name in capitals")


def written_agent(dumping: Dumping, profile: Profile) -> dict[str, Any] | None:
    if (agent := profile.agent) is None:
        return None
    headers = dict(agent.headers)
    if holds_a_credential(ToolServer(url=agent.url, headers=headers)):
        dumping.left_out.append(
            f"The agent of profile {profile.name} is left out, since it seems to hold a "
            "credential. Write ${secret:NAME} in its place."
        )
        dumping.file.comment(dumping.left_out[-1])
        return None
    return {"url": agent.url, "headers": headers or None, "core": agent.core}
