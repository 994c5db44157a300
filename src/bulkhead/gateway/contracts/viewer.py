"""Who is looking at the console, and what they may see."""

from dataclasses import dataclass

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.queries.audit import OPERATOR, Reader
from bulkhead.gateway.db.queries.console_tokens import Bearer
from bulkhead.gateway.engine.commands.rights import rights_of
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.services.resolution.lookups import Lookups
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.envelopes import Speaker
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role, Tenant, account

_NO_ADMIN = (
    "Your account is not an admin now. Ask an admin to give the role back, "
    "then run `/bulkhead console` again."
)
_MOVED = "Your workspace or server has left this tenant. Run `/bulkhead console` again."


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


async def viewer_of(runtime: Runtime, bearer: Bearer) -> Viewer:
    """Asks the platform. Raises `Refusal` or `LookupFailed`."""
    if bearer.space is None or bearer.user is None:
        tenants = await runtime.db.read(lambda tx: tx.tenants.all())
        if tenant := next((each for each in tenants if each.id == bearer.tenant), None):
            return Viewer(tenant, Role.TENANT_ADMIN)
        raise Refusal("This tenant no longer exists.")
    adapter = runtime.adapters.get(bearer.space.platform)
    if adapter is None:
        raise LookupFailed("the platform is not configured")
    rights = await rights_of(Lookups(runtime.db, adapter), bearer.space, bearer.user)
    if rights.tenant.id != bearer.tenant:
        raise Refusal(_MOVED)
    if rights.role < Role.SPACE_ADMIN:
        raise Refusal(_NO_ADMIN)
    return Viewer(rights.tenant, rights.role, bearer.space, rights.speaker)
