"""Reaches a compartment's OAuth sign-ins, and loads the MCP library only if there is one."""

from typing import TYPE_CHECKING

from bulkhead.gateway.base.loading import load_module
from bulkhead.gateway.store.database import Database
from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.gateway.store.tool_servers import ToolServer
from bulkhead.gateway.tools.keyring import Keyring

if TYPE_CHECKING:
    from bulkhead.gateway.tools.oauth import SignIn


async def sign_in_of(
    db: Database, keyring: Keyring, compartment: CompartmentKey, name: str, server: ToolServer
) -> "SignIn":
    await load_module("bulkhead.gateway.tools.oauth")
    from bulkhead.gateway.tools.oauth import SignIn

    return SignIn(db, keyring, compartment, name, server)
