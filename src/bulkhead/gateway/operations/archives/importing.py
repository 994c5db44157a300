"""Loads a checked archive into a tenant, beside a running gateway. It binds nothing."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from rich.filesize import decimal

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.batches import RowsRefused, refusing_bad_rows
from bulkhead.gateway.db.errors import StoreError
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import OPERATOR, AuditKind
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.pacing import long_write
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.archiving import add_block
from bulkhead.gateway.features.files.records import File
from bulkhead.gateway.operations.archives import records
from bulkhead.gateway.operations.archives.abandoned import discard
from bulkhead.gateway.operations.archives.archive_file import ArchiveFile
from bulkhead.gateway.operations.archives.contents import FILES, MESSAGES, SERIES
from bulkhead.gateway.operations.archives.loading import Cast, Loader
from bulkhead.gateway.operations.archives.manifest import Packed
from bulkhead.gateway.operations.archives.trial import trial_database
from bulkhead.gateway.operations.archives.unfinished import UnfinishedImports, stand_in_name
from bulkhead.gateway.operations.archives.zip_reading import damaged
from bulkhead.gateway.operations.archives.zip_writing import Progress, Tally
from bulkhead.gateway.operations.tenant_file.enrolment import DEMO_TENANT, may_be_namesake
from bulkhead.gateway.services.resolution.names import clean_name, personal_name
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId, ProfileId, UserId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Tenant


@dataclass(frozen=True, slots=True, kw_only=True)
class Wishes:
    tenant: str | None = None
    name: str | None = None
    """Another name for the archive's one team compartment."""
    file_quota: int


@dataclass(slots=True, kw_only=True)
class Imported:
    tenant: Tenant
    has_spaces: bool
    compartments: list[tuple[Packed, Compartment]] = field(default_factory=list)
    new_profiles: list[str] = field(default_factory=list)
    blocks_passed_over: list[str] = field(default_factory=list)


def import_archive(
    db: Database, archive: ArchiveFile, wishes: Wishes, progress: Progress | None = None
) -> Imported:
    """Raises `Refusal` or `BadZip`, and then nothing has changed."""
    teams = [packed for packed in archive.manifest.compartments if not packed.owner]
    if wishes.name and len(teams) != 1:
        raise Refusal("--compartment is for an archive that holds one team's compartment.")
    if not archive.manifest.compartments:
        raise Refusal("The archive holds no compartment.")
    try:
        with refusing_bad_rows("it"):
            _try_out(archive, wishes)
            return _load(db, archive, wishes, Tally(progress, archive.total))
    except RowsRefused as error:
        raise damaged(str(error)) from None


def _try_out(archive: ArchiveFile, wishes: Wishes) -> None:
    """The real load commits as it goes, so whatever is wrong with the archive must show first."""
    with trial_database() as tx:
        tenant = tx.tenants.create("trial", Space.parse(archive.manifest.compartments[0].made_in))
        _Import(tx, tenant, archive, wishes, Tally(None), lambda: None).run(index=False)


def _load(db: Database, archive: ArchiveFile, wishes: Wishes, tally: Tally) -> Imported:
    begun: list[CompartmentKey] = []
    try:
        with long_write(db) as (tx, let_others_write):
            tenant = _tenant_for(tx, archive, wishes.tenant)
            work = _Import(tx, tenant, archive, wishes, tally, let_others_write)
            begun = work.begun
            return work.run(index=True)
    except BaseException:
        with suppress(StoreError):  # The gateway's upkeep then does it.
            for key in begun:
                asyncio.run(discard(db, key))
        raise


def _tenant_for(tx: Transaction, archive: ArchiveFile, typed: str | None) -> Tenant:
    """A new one has no space, so that nobody is served or made an admin on an archive's word."""
    name = clean_name(typed or archive.manifest.tenant)
    if found := tx.tenants.named(name):
        spaces = [Space.parse(packed.made_in) for packed in archive.manifest.compartments]
        if not typed and may_be_namesake(tx, found, spaces):
            raise Refusal(
                f"Tenant {name} was given that name by its own admin, and has none of the "
                "archive's spaces. Say which tenant gets the archive with --tenant."
            )
        return found
    others = [tenant.name for tenant in tx.tenants.all() if tenant.name != DEMO_TENANT]
    if name == DEMO_TENANT or (others and not (typed and name == archive.manifest.tenant)):
        choice = f": {', '.join(others)}, or {archive.manifest.tenant} to make it" if others else ""
        raise Refusal(f"There is no tenant {name}. Say which with --tenant{choice}.")
    return tx.tenants.create(name, Space.parse(archive.manifest.compartments[0].made_in))


class _Import:
    def __init__(
        self,
        tx: Transaction,
        tenant: Tenant,
        archive: ArchiveFile,
        wishes: Wishes,
        tally: Tally,
        let_others_write: Callable[[], None],
    ) -> None:
        self._tx, self._archive, self._wishes, self._tally = tx, archive, wishes, tally
        self._let_others_write = let_others_write
        self._store = tx.tenant(tenant.id)
        self._unfinished = UnfinishedImports(tx.handle(tenant.id))
        self._done = Imported(tenant=tenant, has_spaces=bool(tx.tenants.spaces(tenant.id)))
        self.begun: list[CompartmentKey] = []

    def run(self, *, index: bool) -> Imported:
        """The compartments get their names, owners and blocks together, at the end."""
        self._tx.tenants.begin_edit(self._done.tenant.id)
        self._check_all_free()  # Before anything can be committed.
        cast = Cast(
            {person.id: self._person(person) for person in self._archive.people},
            {profile.id: self._profile(profile) for profile in self._archive.profiles},
        )
        made = [(each, self._make(each, cast)) for each in self._archive.manifest.compartments]
        for packed, compartment in made:
            self._fill(packed, compartment, cast, index=index)
        self._tx.tenants.begin_edit(self._done.tenant.id)
        for packed, compartment in made:
            self._finish(packed, compartment)
        by_id = {packed.id: compartment for packed, compartment in made}
        for block in self._archive.blocks:
            if not add_block(self._store, block, by_id, cast.people, cast.profiles):
                self._done.blocks_passed_over.append(block.label)
        self._done.compartments = made
        return self._done

    def _check_all_free(self) -> None:
        accounts = {
            each.id: (Space.parse(each.space), UserId(each.user))
            for each in self._archive.people
            if each.space and each.user
        }
        for packed in self._archive.manifest.compartments:
            if packed.owner is None:
                self._check_name_free(self._name(packed))
            elif packed.owner in accounts and (
                owner := self._store.people.find(*accounts[packed.owner])
            ):
                self._check_has_none(owner)

    def _name(self, packed: Packed) -> str:
        return clean_name(self._wishes.name or packed.name or "")

    def _check_name_free(self, name: str) -> None:
        if self._store.compartments.team_named(name):
            raise Refusal(
                f"{self._done.tenant.name} already has a compartment {name}, and nothing is "
                "merged. Erase or rename it, or give the new one a name with --compartment."
            )

    def _check_has_none(self, owner: PersonId) -> None:
        if self._store.compartments.personal(owner):
            raise Refusal(
                f"{self._store.links.account(owner)} already has a compartment of their own, and "
                "nothing is merged. Erase it first."
            )

    def _person(self, person: records.Person) -> PersonId:
        self._let_others_write()
        if person.space and person.user:
            return self._store.people.find_or_create(Space.parse(person.space), UserId(person.user))
        return self._store.people.create()

    def _profile(self, profile: records.Profile) -> ProfileId:
        """Past runs need one by that name. A persona is set-up, and no part of an archive."""
        profiles, name = self._store.profiles, clean_name(profile.name)
        if found := profiles.named(name):
            return found.id
        self._done.new_profiles.append(name)
        return profiles.save(profiles.draft(name), by=OPERATOR).id

    def _make(self, packed: Packed, cast: Cast) -> Compartment:
        """Returns it as it will be. Until then it has no owner, and a stand-in name."""
        self._let_others_write()
        made_in = Space.parse(packed.made_in)
        made = self._store.compartments.create(stand_in_name(), made_in, packed.audience)
        self.begun.append(CompartmentKey(self._done.tenant.id, made.id))
        self._unfinished.begin(self.begun[-1])
        if packed.owner is None:
            return replace(made, name=self._name(packed))
        return replace(made, name=personal_name(), owner=cast.people[packed.owner])

    def _finish(self, packed: Packed, compartment: Compartment) -> None:
        if owner := compartment.owner:
            self._check_has_none(owner)
            if packed.owner_rules and not self._store.person_policies.current(owner).version:
                self._store.person_policies.save(owner, packed.owner_rules)
        else:
            self._check_name_free(compartment.name)
        self._unfinished.finish(compartment)
        self._store.audit.record(
            AuditKind.EXPORT,
            "compartment.import",
            compartment=compartment.id,
            messages=packed.counts.get(MESSAGES.name),
            files=packed.counts.get(FILES.name),
        )

    def _fill(self, packed: Packed, compartment: Compartment, cast: Cast, *, index: bool) -> None:
        archive, quota = self._archive, self._wishes.file_quota
        size = 0
        for file in archive.each(packed, FILES):
            size += file.size if isinstance(file, File) else 0
            self._let_others_write()
        if size > quota:
            raise Refusal(
                f"The files in {packed.folder} take {decimal(size)}, and a compartment may keep "
                f"{decimal(quota)}. Raise BULKHEAD_FILE_QUOTA_MB."
            )
        loader = Loader(self._tx, self._done.tenant.id, compartment, cast, self._let_others_write)
        loader.number(record for series in SERIES for record in archive.each(packed, series))
        loader.load(
            lambda series: self._tally.counting(archive.each(packed, series)),
            partial(archive.content, packed),
        )
        if index:
            loader.index()
        loader.settle(packed)
