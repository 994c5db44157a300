"""The live set-up as a tenant file. `apply` finds nothing to change in it."""

from typing import Any

from bulkhead.gateway.base.toml_document import Document
from bulkhead.gateway.contracts.file_values import listed
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.contracts.sections import Dumping
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.operations.tenant_file.layout import layout
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.roles import Tenant


def dump(tx: Transaction, tenant: Tenant) -> tuple[str, list[str]]:
    """The file, and a line for each thing that had to be left out of it."""
    store = tx.tenant(tenant.id)

    def added_to_profile(profile: Profile) -> dict[str, Any]:
        written: dict[str, Any] = {}
        for fields in layout().profile_fields:
            written |= fields.dump(store, profile)
        return written

    def added_to_compartment(team: Compartment) -> dict[str, Any]:
        opened = OpenCompartment(team, store, tx.compartment(CompartmentKey(tenant.id, team.id)))
        written: dict[str, Any] = {}
        for fields in layout().compartment_fields:
            written |= fields.dump(opened)
        return written

    head = {
        "tenant": tenant.name,
        "spaces": listed(tx.tenants.spaces(tenant.id)),
        "admin_space": str(tenant.admin_space),
        "admins": listed(tenant.admins),
        "staff_roles": listed(tenant.staff_roles),
        "models": list(tenant.models) or None,
    }
    dumping = Dumping(
        tenant=tenant,
        store=store,
        file=Document(head),
        teams={each.id: each for each in store.compartments.teams()},
        added_to_profile=added_to_profile,
        added_to_compartment=added_to_compartment,
    )
    sections = layout().sections
    for write in [*(each.dump for each in sections), *(each.dump_last for each in sections)]:
        if write:
            write(dumping)
    return str(dumping.file), dumping.left_out
