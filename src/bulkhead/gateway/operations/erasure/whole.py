"""Erases a whole compartment, or a whole tenant. Wind it down first."""

from sqlalchemy import exists

from bulkhead.gateway.db.handle import CompartmentTopic, TenantTopic
from bulkhead.gateway.db.queries.inbox import Stage
from bulkhead.gateway.db.tables import Wall
from bulkhead.gateway.db.tables.compartment import messages, outbox, runs, sessions
from bulkhead.gateway.db.tables.installations import installations
from bulkhead.gateway.db.tables.restoring import former_tenants
from bulkhead.gateway.db.tables.spend import spend as charges
from bulkhead.gateway.db.tables.system import (
    claims,
    copies,
    inbox,
    notices,
    spaces,
    tenants,
    visits,
)
from bulkhead.gateway.db.tables.tenant import bindings, compartments
from bulkhead.gateway.db.tables.tools import cached_results
from bulkhead.gateway.features.installed import LEAVING
from bulkhead.gateway.operations.erasure.rows import (
    BATCH,
    BY_SUBJECT,
    delete_some,
    delete_where,
    expiring,
    tables_with,
)
from bulkhead.gateway.services.spend import queries as spend
from bulkhead.routing.bindings import State


class CompartmentEraser(CompartmentTopic):
    def thin_out(self) -> bool:
        """Delete one batch of its bulk. False once little enough is left for `erase`."""
        db, compartment = self._db, self._db.compartment_id
        if delete_some(db, messages, BATCH) or any(
            delete_some(db, table, retention.at_once or BATCH) for table, retention in expiring()
        ):
            return True
        ended = (inbox.c.compartment_id == compartment) & (inbox.c.state == Stage.DONE)
        keys = db.run(db.select(inbox, inbox.c.key).where(ended).limit(BATCH)).scalars().all()
        if keys:
            db.run(db.update(claims).where(claims.c.key.in_(keys)).values(accepted=False))
            return delete_where(db, inbox, inbox.c.key.in_(keys)) > 0
        # A turn that is still ending writes to its own rows, which `erase` takes.
        old_runs = db.select(runs, runs.c.id).where(~exists().where(inbox.c.id == runs.c.turn))
        if ids := db.run(old_runs.limit(BATCH)).scalars().all():
            for hooks in LEAVING:
                if hooks.erase_runs:
                    hooks.erase_runs(db, ids)
            for table in tables_with("run_id", Wall.COMPARTMENT):
                delete_where(db, table, table.c.run_id.in_(ids))
            return delete_where(db, runs, runs.c.id.in_(ids)) > 0
        rest = {
            outbox: ~exists().where(inbox.c.id == outbox.c.turn),
            **{t: t.c.compartment_id == compartment for t in (charges, copies, cached_results)},
            sessions: ~exists().where(inbox.c.session_id == sessions.c.id),
        }
        return any(delete_some(db, table, BATCH, which) for table, which in rest.items())

    def erase(self) -> None:
        db, compartment = self._db, self._db.compartment_id
        assert compartment is not None
        itself = compartments.c.id == compartment
        db.run(db.select(compartments).where(itself).with_for_update())  # No more rows can join it.
        for hooks in LEAVING:
            if hooks.erase_compartment:
                hooks.erase_compartment(db)
        self._turn_its_messages_away()
        # The record stays, or the place would fall through to a wider binding.
        naming = db.update(bindings).where(bindings.c.compartment_id == compartment)
        db.run(naming.values(state=State.CLOSED, compartment_id=None, target=None, profile_id=None))
        for table in tables_with("compartment_id"):
            delete_where(db, table, table.c.compartment_id == compartment)
        for table in BY_SUBJECT:
            delete_where(
                db, table, table.c.subject == spend.subject(spend.COMPARTMENT, compartment)
            )
        db.run(db.delete(notices).where(notices.c.subject.contains(f"/{compartment}/")))
        delete_where(db, compartments, itself)

    def _turn_its_messages_away(self) -> None:
        """A claim stops a redelivery. One that is not accepted also stops reading it back."""
        db = self._db
        taken = db.select(inbox, inbox.c.key).where(inbox.c.compartment_id == db.compartment_id)
        db.run(db.update(claims).where(claims.c.key.in_(taken)).values(accepted=False))


class TenantEraser(TenantTopic):
    def erase(self) -> None:
        """Its compartments must be gone: only their own handles reach what is in them."""
        db = self._db
        enrolled = db.select(spaces, spaces.c.space).where(spaces.c.tenant_id == db.tenant_id)
        db.run(db.delete(visits).where(visits.c.space.in_(enrolled)))
        db.run(db.delete(installations).where(installations.c.space.in_(enrolled)))
        for table in tables_with("tenant_id", Wall.TENANT, Wall.SYSTEM):
            delete_where(db, table)
        db.run(db.delete(tenants).where(tenants.c.id == db.tenant_id))
        db.insert_if_new(former_tenants, id=db.tenant_id)
