"""Gives a new compartment what its template says."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import structlog

from bulkhead.gateway.base.refusal import BadName, Refusal
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.contracts.sections import Mentions, part
from bulkhead.gateway.contracts.templates import Onboarding
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import OPERATOR, SYSTEM, AuditKind, acting_as
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.operations.tenant_file.apply import new_applying
from bulkhead.gateway.operations.tenant_file.templates import TemplateLayout
from bulkhead.gateway.services.routes.admit import read_admit
from bulkhead.gateway.services.routes.finding import find_template
from bulkhead.gateway.services.routes.inbound import outsiders_read
from bulkhead.routing import edits
from bulkhead.routing.bindings import Compartment, Hold, Slot
from bulkhead.routing.envelopes import Location
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Tenant, parse_account

log = structlog.get_logger()

TEMPLATES = TemplateLayout(FEATURES)

Step = Callable[[], list[str]]
"""Returns a phrase for each thing that it gave. Raises `Refusal`."""


def steps(
    tx: Transaction,
    tenant: Tenant,
    compartment: Compartment,
    template_name: str,
    *,
    place: Place,
    epoch: int,
    here: Location | None,
    author: str,
    owner: UserId | None,
) -> Iterator[Step]:
    """`here` is `None` if no platform was asked. The place is then taken to be private."""
    store, moment = tx.tenant(tenant.id), tx.tenants.begin_edit(tenant.id)
    template = TEMPLATES.model.model_validate(find_template(store, template_name))
    opened = OpenCompartment(
        compartment, store, tx.compartment(CompartmentKey(tenant.id, compartment.id))
    )
    onboarding = Onboarding(
        opened=opened,
        place=place,
        epoch=epoch,
        private_to=_private_to(place, here),
        is_for_outsiders=bool(template.admit and read_admit(template.admit).invites_outsiders),
        outsiders_read=outsiders_read(store, tenant, compartment) or bool(here and here.has_guests),
        author=author,
        owner=owner or _first_in(place.space, author, *sorted(tenant.admins)),
    )
    store.audit.record(
        AuditKind.ADMIN, "template.apply", compartment=compartment.id, template=template_name
    )
    for added in TEMPLATES.template_fields:
        yield partial(added.apply, onboarding, part(template, added.model))

    mentions = Mentions(compartments=[compartment.name])
    applying = replace(new_applying(tx, tenant, moment, mentions), author=author)

    def settings() -> list[str]:
        changed = applying.added_to_compartment(compartment, template)
        return [f"Settings: {', '.join(f'`{name}`' for name in changed)}"] if changed else []

    yield settings


def on_first_use(tx: Transaction, compartment: Compartment, slot: Slot, here: Location) -> None:
    """Nobody is there to be refused, so a place that lacks part of its template is paused."""
    tenant = tx.tenants.of_space(slot.place.space)
    assert tenant
    bindings = tx.tenant(tenant.id).bindings
    wide = bindings.at(slot.binding)
    assert wide.template
    with acting_as(SYSTEM):
        is_whole = True
        for step in steps(
            tx,
            tenant,
            compartment,
            wide.template,
            place=slot.place,
            epoch=slot.epoch,
            here=here,
            author=wide.bound_by or OPERATOR,
            owner=None,
        ):
            try:
                step()
            except (BadName, Refusal) as refusal:
                log.error("template not applied", template=wide.template, reason=str(refusal))
                is_whole = False
        if not is_whole:
            moment = tx.tenants.begin_edit(tenant.id)
            bindings.save(edits.pause(bindings.at(slot.place), moment.now, Hold.ADMIN))


def _private_to(place: Place, here: Location | None) -> Place | None:
    if here and here.private_thread and place.thread:
        return place
    return place.without_thread if here is None or here.readers.private else None


def _first_in(space: Space, *accounts: str) -> UserId | None:
    people = [parse_account(each) for each in accounts if each != OPERATOR]
    return next((user for theirs, user in people if theirs == space), None)
