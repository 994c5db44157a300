"""The tool servers that the operator has defined for a tenant."""

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from bulkhead.gateway.db.handle import TenantTopic
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.db.tables.tools import tool_servers


class _Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Caching(_Definition):
    seconds: float = Field(gt=0, le=31 * 24 * 3600)
    version: str = "1"


class OAuth(_Definition):
    scopes: list[str] | None = None
    issuer: str | None = None
    client_id: str | None = None
    client_secret_variable: str | None = None


class ToolServer(_Definition):
    """It names secrets, and holds none. docs/how-to/tools.md describes each field."""

    url: str | None = None
    headers: dict[str, str] = {}
    oauth: OAuth | None = None
    command: list[str] | None = None
    env: dict[str, str] = {}
    read: list[str] = []
    write: list[str] = []
    unconfined: bool = False
    seconds: PositiveFloat = 60
    cache: dict[str, Caching] = {}
    chat_vars: list[str] = []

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
