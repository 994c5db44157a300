"""Keeps an old tenant file from bringing back what was offboarded or erased.

An erasure keeps no name. So what was removed is known by a digest of its name, and an erased
compartment also by the places that it had.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar

from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.queries import Blocks
from bulkhead.gateway.operations.tenant_file.model import BindingSection, BlockSection, TenantFile
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.places import Place
from bulkhead.routing.roles import parse_account
from bulkhead.routing.suspensions import LEAVING, Unit

T = TypeVar("T")


def without_leavers(store: TenantStore, file: TenantFile) -> tuple[TenantFile, list[str]]:
    """The file less what it says of them, and the plan's lines about that."""
    erased, offboarded, people = _erased(store, file), _offboarded(store, file), _left(store, file)
    placeless = sorted(_erased_names(store, file) - erased.keys())
    removed = {*erased, *placeless}
    gone = {*removed, *offboarded}
    orphans = [label for label, each in file.blocks.items() if _is_orphan(store, label, each, gone)]
    deleted = [label for label in _deleted_blocks(store, file) if label not in orphans]
    left_out = [
        *(f"compartment {name}: it was erased" for name in placeless),
        *(f"block {label}: it was deleted" for label in deleted),
        *(f"compartment {name}: it was offboarded" for name in offboarded),
        *(f"block {label}: all its holders have left" for label in orphans),
        *(f"person {account}: they were offboarded or erased" for account in people),
    ]
    caps = {
        "compartments": _less(file.caps.compartments, gone),
        "people": _less(file.caps.people, people),
    }
    suspended = {"compartments": [n for n in file.suspended.compartments if n not in removed]}
    kept = {
        "compartments": _less(file.compartments, gone),
        "bindings": [b for b in file.bindings if b.compartment not in removed or _closes(b)],
        "blocks": {
            k: _held_without(b, gone) for k, b in _less(file.blocks, orphans + deleted).items()
        },
        "caps": file.caps.model_copy(update=caps),
        "suspended": file.suspended.model_copy(update=suspended),
        "suggestions": [
            each
            for each in file.suggestions
            if each.compartment not in gone and each.person not in people
        ],
    }
    plan = [f"! left out {each}. Take it out of the file, or use --force." for each in left_out]
    plan += [
        f"! left out compartment {name}: the one that had {place} was erased. If it is that one, "
        "take it out of the file. If it is new, first run "
        f"`bulkhead bind PROFILE --place {place} --compartment {name}`."
        for name, place in erased.items()
    ]
    return file.model_copy(update=kept), plan


def _erased(store: TenantStore, file: TenantFile) -> dict[str, Place]:
    known = {team.name for team in store.compartments.teams()}
    vacated = store.audit.places_of_the_erased()
    return {name: place for name, place in _places(file) if name not in known and place in vacated}


def _erased_names(store: TenantStore, file: TenantFile) -> set[str]:
    digests = store.audit.digests_of(AuditKind.ERASURE, "compartment.erase")
    named = {*_named(file), *file.suspended.compartments, *(name for name, _ in _places(file))}
    unknown = named - {team.name for team in store.compartments.teams()}
    return {name for name in unknown if store.audit.digest(fold_name(name)) in digests}


def _deleted_blocks(store: TenantStore, file: TenantFile) -> list[str]:
    digests = store.audit.digests_of(AuditKind.ADMIN, "block.delete")
    return [
        label
        for label, section in file.blocks.items()
        if store.audit.digest(fold_name(label)) in digests
        if not (section.removed or Blocks(store).labelled(fold_name(label)))
    ]


def _places(file: TenantFile) -> Iterator[tuple[str, Place]]:
    yield from ((each.compartment, each.place) for each in file.bindings if each.compartment)
    yield from ((name, each.made_for) for name, each in file.compartments.items() if each.made_for)


def _named(file: TenantFile) -> set[str]:
    """The compartments that the file gives more than a binding."""
    named = {*file.compartments, *file.caps.compartments}
    named |= {each.compartment for each in file.suggestions if each.compartment}
    return named | {name for block in file.blocks.values() for name in _holding(block)}


def _offboarded(store: TenantStore, file: TenantFile) -> list[str]:
    """A binding has a protection of its own."""
    named = _named(file)
    held = store.suspensions.all(Unit.COMPARTMENT)
    ids = {each.subject.id for each in held if each.cause in LEAVING}
    return [t.name for t in store.compartments.teams() if t.id in ids and t.name in named]


def _left(store: TenantStore, file: TenantFile) -> list[str]:
    named = {*file.caps.people, *(each.person for each in file.suggestions if each.person)}
    return sorted(each for each in named if store.closed_dms.has(*parse_account(each)))


def _closes(section: BindingSection) -> bool:
    return section.state in ("closed", "door")


def _is_orphan(store: TenantStore, label: str, section: BlockSection, gone: set[str]) -> bool:
    holding = _holding(section)
    return bool(holding) and holding <= gone and not Blocks(store).labelled(fold_name(label))


def _holding(section: BlockSection) -> set[str]:
    return {_compartment_of(seat) for seat in (*(section.readers or ()), *section.writers)}


def _held_without(section: BlockSection, gone: set[str]) -> BlockSection:
    def staying(seats: list[str] | None) -> list[str] | None:
        return seats and [seat for seat in seats if _compartment_of(seat) not in gone]

    # Left out, and not emptied: an admin may have chosen another writer since.
    writer_left = any(_compartment_of(seat) in gone for seat in section.writers)
    return section.model_copy(
        update={
            "readers": staying(section.readers),
            "writer": None if writer_left else section.writer,
            "outsiders": staying(section.outsiders),
            "withheld": staying(section.withheld),
        }
    )


def _compartment_of(seat: str) -> str:
    return fold_name(seat.partition("/")[0])


def _less(sections: Mapping[str, T], names: Collection[str]) -> dict[str, T]:
    return {name: section for name, section in sections.items() if name not in names}
