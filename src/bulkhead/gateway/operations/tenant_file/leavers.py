"""Keeps an old tenant file from bringing back what was offboarded or erased.

An erasure keeps no name. So what was removed is known by a digest of its name, and an erased
compartment also by the places that it had.
"""

from bulkhead.gateway.contracts.sections import Leavers, Mentions, part
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.operations.tenant_file.head import TenantFile
from bulkhead.gateway.operations.tenant_file.layout import layout
from bulkhead.gateway.operations.tenant_file.suspensions import Suspended
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.roles import parse_account
from bulkhead.routing.suspensions import LEAVING, Unit


def without_leavers(store: TenantStore, file: TenantFile) -> tuple[TenantFile, list[str]]:
    """The file less what it says of them, and the plan's lines about that."""
    mentions = layout().mentions(file)
    known = {team.name for team in store.compartments.teams()}
    places, vacated = [*mentions.bound, *mentions.made_for], store.audit.places_of_the_erased()
    by_place = {name: place for name, place in places if name not in known and place in vacated}
    named = {*mentions.compartments, *part(file, Suspended).suspended.compartments, *dict(places)}
    by_name = _erased(store, named - known - by_place.keys())
    offboarded = _offboarded(store, mentions)
    leavers = Leavers(
        erased={*by_place, *by_name},
        compartments={*by_place, *by_name, *offboarded},
        people=sorted(
            each for each in mentions.people if store.closed_dms.has(*parse_account(each))
        ),
    )
    for section in layout().sections:
        if section.without_leavers:
            kept = section.without_leavers(store, part(file, section.model), leavers)
            file = file.model_copy(update=dict(kept))
    left_out = [
        *(f"compartment {name}: it was erased" for name in by_name),
        *(f"{each}: it was deleted" for each in leavers.deleted),
        *(f"compartment {name}: it was offboarded" for name in offboarded),
        *(f"{each}: all its holders have left" for each in leavers.orphaned),
        *(f"person {account}: they were offboarded or erased" for account in leavers.people),
    ]
    plan = [f"! left out {each}. Take it out of the file, or use --force." for each in left_out]
    plan += [
        f"! left out compartment {name}: the one that had {place} was erased. If it is that one, "
        "take it out of the file. If it is new, first run "
        f"`bulkhead bind PROFILE --place {place} --compartment {name}`."
        for name, place in by_place.items()
    ]
    return file, plan


def _erased(store: TenantStore, names: set[str]) -> list[str]:
    digests = store.audit.digests_of(AuditKind.ERASURE, "compartment.erase")
    return sorted(name for name in names if store.audit.digest(fold_name(name)) in digests)


def _offboarded(store: TenantStore, mentions: Mentions) -> list[str]:
    held = store.suspensions.all(Unit.COMPARTMENT)
    ids = {each.subject.id for each in held if each.cause in LEAVING}
    teams = store.compartments.teams()
    return [team.name for team in teams if team.id in ids and team.name in mentions.compartments]
