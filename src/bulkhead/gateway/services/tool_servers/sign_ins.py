"""Reaches a compartment's OAuth sign-ins, and loads the MCP library only if there is one."""

from typing import TYPE_CHECKING

from bulkhead.gateway.base.loading import load_module
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets.keyring import Keyring

if TYPE_CHECKING:
    from bulkhead.gateway.services.tool_servers.oauth import SignIn


async def sign_in_of(
    db: Database, keyring: Keyring, compartment: CompartmentKey, name: str, server: ToolServer
) -> "SignIn":
    await load_module("bulkhead.gateway.services.tool_servers.oauth")
    from bulkhead.gateway.services.tool_servers.oauth import SignIn

    return SignIn(db, keyring, compartment, name, server)
