"""Makes the database agree with a tenant file, all or nothing, and says what that changes."""

from dataclasses import dataclass, replace

from bulkhead.gateway.base.toml_file import Faults
from bulkhead.gateway.contracts.sections import Applying, Mentions, part
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.staging import change_set_up
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.tenant_file.enrolment import enrol
from bulkhead.gateway.operations.tenant_file.head import TenantFile
from bulkhead.gateway.operations.tenant_file.layout import layout
from bulkhead.gateway.operations.tenant_file.leavers import without_leavers
from bulkhead.gateway.operations.tenant_file.suspensions import still_suspended
from bulkhead.gateway.operations.tools import TOOLS
from bulkhead.gateway.services.resolution.names import personal_name
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.edits import Moment
from bulkhead.routing.envelopes import Audience
from bulkhead.routing.ids import TenantId
from bulkhead.routing.roles import Tenant, parse_account


def apply(
    db: Database, file: TenantFile, *, dry_run: bool = False, force: bool = False
) -> list[str]:
    """The plan, a line for each change. A dry run makes the changes too, and then undoes them."""
    return change_set_up(db, file.tenant, lambda tx: _apply(tx, file, force), keep=not dry_run)


def _apply(tx: Transaction, file: TenantFile, force: bool) -> list[str]:
    tenant, moment, plan = enrol(tx, file, force=force)
    store = tx.tenant(tenant.id)
    file, left_out = (file, []) if force else without_leavers(store, file)
    mentions = layout().mentions(file)
    applying = replace(new_applying(tx, tenant, moment, mentions), force=force, plan=plan)
    for section in layout().sections:
        with applying.faults.blaming(min(section.model.model_fields)):
            section.apply(applying, part(file, section.model))
    for check in applying.last_checks:
        check()
    applying.faults.raise_any()
    return plan + left_out + still_suspended(store, tenant, file.spaces, mentions)


def new_applying(tx: Transaction, tenant: Tenant, moment: Moment, mentions: Mentions) -> Applying:
    return Applying(
        tenant=tenant,
        store=tx.tenant(tenant.id),
        spaces=tx.tenants.spaces(tenant.id),
        named=_Named(tx, tenant.id, mentions),
        built_in_tools=TOOLS,
        profile_fields=layout().profile_fields,
        compartment_fields=layout().compartment_fields,
        moment=moment,
        force=False,
        plan=[],
        faults=Faults(),
    )


@dataclass(frozen=True, slots=True)
class _Named:
    _tx: Transaction
    _tenant: TenantId
    _mentions: Mentions

    def team(self, compartment: Compartment) -> CompartmentStore:
        compartments = self._tx.tenant(self._tenant).compartments
        is_named = compartment.name in self._mentions.compartments
        found = compartments.team_named(compartment.name) if is_named else None
        if found is None:
            raise PermissionError(f"the file does not mention compartment {compartment.name}")
        return self._tx.compartment(CompartmentKey(self._tenant, found.id))

    def personal(self, account: str) -> tuple[Compartment, CompartmentStore]:
        if account not in self._mentions.people:
            raise PermissionError(f"the file does not mention {account}")
        store, (space, user) = self._tx.tenant(self._tenant), parse_account(account)
        keeper = store.links.of(store.people.find_or_create(space, user)).keeper
        found = store.compartments.personal(keeper)
        found = found or store.compartments.create(personal_name(), space, Audience.OWNER, keeper)
        return found, self._tx.compartment(CompartmentKey(self._tenant, found.id))
