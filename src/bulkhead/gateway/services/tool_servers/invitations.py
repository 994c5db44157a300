"""What `connect` hands out: first a link, and then a cookie for the browser that spent it."""

from pydantic import BaseModel

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets.one_time_tokens import OneTimeTokens
from bulkhead.routing.ids import UserId


class Invitation(BaseModel):
    compartment: CompartmentKey
    server_name: str
    server: ToolServer
    beneficiary: str
    """Who will be able to use the account, in plain words."""
    author: str
    user: UserId
    address: str
    """Where its author asked for it."""


def links(db: Database) -> OneTimeTokens[Invitation]:
    return OneTimeTokens(db, Invitation, "connect/link")


def browsers(db: Database) -> OneTimeTokens[Invitation]:
    return OneTimeTokens(db, Invitation, "connect/browser")
