"""The head of a tenant file. The features declare the rest."""

from typing import Annotated

from pydantic import Field

from bulkhead.gateway.contracts.file_values import Name, WrittenAccount, WrittenSpace, from_text
from bulkhead.gateway.contracts.sections import FileModel
from bulkhead.routing.ids import RoleId

EVERYONE = RoleId("@everyone")


def _role(text: str) -> RoleId:
    if text.strip().casefold().removeprefix("@") == "everyone":
        return EVERYONE
    if not (text.strip().isascii() and text.strip().isdecimal()):
        raise ValueError("write a Discord role's id, which is all digits, or @everyone")
    return RoleId(text.strip())


class TenantFile(FileModel):
    """What is read from a file also has the fields of every section."""

    tenant: Name = Field(description="The tenant's name.")
    spaces: list[WrittenSpace] = Field(
        default=[], description="The spaces to enrol, each as slack:TEAM_ID or discord:SERVER_ID."
    )
    admin_space: WrittenSpace | None = Field(
        default=None, description="The space whose platform admins are tenant admins."
    )
    admins: list[WrittenAccount] | None = Field(
        default=None, description="More tenant admins, each as SPACE/USER_ID."
    )
    staff_roles: list[Annotated[RoleId, from_text(_role)]] | None = Field(
        default=None,
        description="Ids of the Discord roles that mark staff, or @everyone. Admins always are.",
    )
    models: list[str] | None = Field(
        default=None, description="Models that admins may choose in chat, besides BULKHEAD_MODEL."
    )
