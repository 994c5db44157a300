"""The tool servers that the operator has defined for a tenant."""

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.tools import tool_servers


class _Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Caching(_Definition):
    seconds: float = Field(gt=0, le=31 * 24 * 3600, description="How long a result is kept.")
    version: str = Field(
        default="1", description="Change it to stop using the results kept so far."
    )


class OAuth(_Definition):
    scopes: list[str] | None = Field(default=None, description="The scopes to ask for.")
    issuer: str | None = Field(
        default=None, description="The authorization server at which `client_id` is registered."
    )
    client_id: str | None = Field(
        default=None, description="The id of a client that was registered beforehand."
    )
    client_secret_variable: str | None = Field(
        default=None, description="The environment variable that holds that client's secret."
    )


class ToolServer(_Definition):
    """It names secrets, and holds none. docs/how-to/tools.md describes each field."""

    url: str | None = Field(default=None, description="A server over streamable HTTP.")
    headers: dict[str, str] = Field(
        default={},
        description="Sent with each request. A value may hold ${secret:NAME} or ${var:NAME}.",
    )
    oauth: OAuth | None = Field(
        default=None, description="Whether, and how, each compartment signs in with `connect`."
    )
    command: list[str] | None = Field(
        default=None, description="In place of `url`: a program and its arguments."
    )
    env: dict[str, str] = Field(
        default={},
        description="The program's variables. A value may hold ${secret:NAME} or ${var:NAME}.",
    )
    read: list[str] = Field(
        default=[], description="Further files and folders that the program may read."
    )
    write: list[str] = Field(
        default=[], description="Further files and folders that the program may read and write."
    )
    unconfined: bool = Field(
        default=False,
        description="Runs the program with the gateway's own rights, over every compartment.",
    )
    seconds: PositiveFloat = Field(default=60, description="How long a call may take.")
    cache: dict[str, Caching] = Field(
        default={}, description="Tools whose results are cached, by name."
    )
    chat_vars: list[str] = Field(
        default=[], description="The variables that a compartment may set for itself, in chat."
    )

    @property
    def templates(self) -> list[str]:
        """Every text in which a variable may stand."""
        of_a_program = [*(self.command or ()), *self.env.values(), *self.read, *self.write]
        return [self.url or "", *self.headers.values(), *of_a_program]


class ToolServers(TenantTopic):
    def all(self) -> dict[str, ToolServer]:
        rows = self._db.run(self._db.select(tool_servers).order_by(tool_servers.c.name))
        return {row.name: ToolServer.model_validate(row.definition) for row in rows}

    def save(self, name: str, server: ToolServer) -> None:
        self._db.upsert(tool_servers, name=name, definition=server.model_dump(mode="json"))
        Audit(self._db).record(AuditKind.ADMIN, "tool_server.save", server=name)

    def remove(self, name: str) -> None:
        self._db.run(self._db.delete(tool_servers).where(tool_servers.c.name == name))
        Audit(self._db).record(AuditKind.ADMIN, "tool_server.remove", server=name)
