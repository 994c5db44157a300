"""Who is looking at the console, and what they may see."""

from dataclasses import dataclass

from bulkhead.gateway.db.queries.audit import OPERATOR, Reader
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.envelopes import Speaker
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role, Tenant, account


@dataclass(frozen=True, slots=True)
class Viewer:
    """An admin or the operator, in one tenant. The operator has a tenant admin's role."""

    tenant: Tenant
    role: Role
    space: Space | None = None
    speaker: Speaker | None = None
    """Where they signed in from, and who they are there. Neither is set for the operator."""

    @property
    def is_operator(self) -> bool:
        return self.speaker is None

    @property
    def is_tenant_admin(self) -> bool:
        return self.role is Role.TENANT_ADMIN

    @property
    def account(self) -> str:
        return account(self.space, self.speaker.id) if self.space and self.speaker else OPERATOR

    @property
    def confined_to(self) -> Space | None:
        """The one space whose places, profiles and compartments they may see, if not all."""
        return None if self.is_tenant_admin else self.space

    @property
    def reader(self) -> Reader:
        """For the audit record. Here the operator too is kept from what is personal."""
        return Reader(
            account=self.account, tenant_admin=self.is_tenant_admin, admin_of=self.confined_to
        )

    def sees(self, compartment: Compartment) -> bool:
        """A personal compartment is nobody's to see here."""
        return compartment.owner is None and self.confined_to in (None, compartment.made_in)
