"""Exports compartments of one tenant as an archive. docs/reference/formats.md has the format."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import IO

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db import records as core
from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.record_values import Record
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.snapshots import snapshot
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.archiving import private_blocks
from bulkhead.gateway.features.files.records import File
from bulkhead.gateway.operations.archives import readable, records, unloading
from bulkhead.gateway.operations.archives.contents import FILES, MESSAGES, SERIES
from bulkhead.gateway.operations.archives.manifest import FORMAT, VERSION, Manifest, Packed
from bulkhead.gateway.operations.archives.unloading import Unloader
from bulkhead.gateway.operations.archives.zip_writing import (
    MANIFEST,
    Progress,
    Tally,
    ZipWriter,
    replacing,
    zip_writer,
)
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.roles import Tenant


@dataclass(frozen=True, slots=True)
class Exported:
    size: int
    counts: Counter[str]
    """How many messages, memories, files and so on."""


def export_archive(
    db: Database,
    tenant: Tenant,
    compartments: Sequence[CompartmentId],
    out: Path,
    progress: Progress | None = None,
) -> Exported:
    """It blocks, and opens its own transactions. Raises `Refusal`, and then `out` is as it was."""
    with replacing(out) as stream:
        manifest = write_archive(db, tenant, compartments, stream, progress)
        record_export(db, tenant, manifest)
    counts = sum((Counter(packed.counts) for packed in manifest.compartments), Counter[str]())
    return Exported(out.stat().st_size, counts)


def write_archive(
    db: Database,
    tenant: Tenant,
    compartments: Sequence[CompartmentId],
    stream: IO[bytes],
    progress: Progress | None = None,
) -> Manifest:
    with snapshot(db) as tx, zip_writer(stream) as writer:
        wanted = set(compartments)
        chosen = [each for each in tx.tenant(tenant.id).compartments.all() if each.id in wanted]
        if len(chosen) < len(wanted):
            raise Refusal("There is no such compartment.")
        return _Export(tx, tenant, chosen, writer, progress).write()


def record_export(db: Database, tenant: Tenant, manifest: Manifest) -> None:
    with db.transaction() as tx:
        for packed in manifest.compartments:
            tx.tenant(tenant.id).audit.record(
                AuditKind.EXPORT,
                "compartment.export",
                compartment=CompartmentId(packed.id),
                messages=packed.counts[MESSAGES.name],
                files=packed.counts[FILES.name],
            )


class _Export:
    def __init__(
        self,
        tx: Transaction,
        tenant: Tenant,
        chosen: list[Compartment],
        writer: ZipWriter,
        progress: Progress | None,
    ) -> None:
        self._tx, self._tenant, self._writer = tx, tenant, writer
        self._packed = [self._describe(compartment) for compartment in chosen]
        total = sum(sum(each.counts.values()) + each.counts[MESSAGES.name] for each in self._packed)
        self._tally = Tally(progress, total)
        # Only those whom the records refer to go in.
        self._people: set[str | None] = {compartment.owner for compartment in chosen}
        self._profiles: set[str | None] = set()

    def write(self) -> Manifest:
        self._writer.put("README.txt", readable.README)
        for packed in self._packed:
            self._write_compartment(packed)
        counts = self._write_shared()
        manifest = Manifest(
            format=FORMAT,
            version=VERSION,
            written_by=version("bulkhead-gateway"),
            made_at=now(),
            tenant=self._tenant.name,
            counts=counts,
            compartments=self._packed,
        )
        self._writer.put(MANIFEST, manifest.model_dump_json(indent=2, exclude_none=True))
        return manifest

    def _describe(self, compartment: Compartment) -> Packed:
        source, owner = self._source(compartment.id), compartment.owner
        policies = self._tx.tenant(self._tenant.id).person_policies
        return Packed(
            id=compartment.id,
            name=None if owner else compartment.name,
            owner=owner,
            audience=compartment.audience,
            made_in=str(compartment.made_in),
            created_at=source.created_at(),
            retention_days=source.retention_days(),
            owner_rules=dict(policies.current(owner).rules) if owner else {},
            folder=f"personal/{compartment.id}" if owner else f"teams/{compartment.name}",
            counts=source.counts(),
        )

    def _write_compartment(self, packed: Packed) -> None:
        source = self._source(packed.id)
        for file in source.file_ids():
            path = _path_of(source.file(file))
            self._writer.put(f"{packed.folder}/{path}", source.content(file))
        for series in SERIES:
            if packed.counts[series.name]:
                found = _files(source) if series is FILES else source.each(series)
                self._writer.put_lines(f"{packed.folder}/{series.name}.jsonl", self._lines(found))
        for name, lines in readable.transcripts(self._tally.counting(source.conversations())):
            self._writer.put_lines(f"{packed.folder}/transcripts/{name}", lines)

    def _write_shared(self) -> dict[str, int]:
        tx, tenant = self._tx, self._tenant.id
        among = {CompartmentId(packed.id) for packed in self._packed}
        blocks = list(private_blocks(tx.tenant(tenant), among))
        self._profiles.update(holder.profile for block in blocks for holder in block.holders)
        self._people.update(block.person for block in blocks)
        shared: dict[str, Iterable[Record]] = {
            "blocks": blocks,
            "people": unloading.people(tx, tenant, set(filter(None, self._people))),
            "profiles": [
                records.Profile(id=profile.id, name=profile.name)
                for profile in tx.tenant(tenant).profiles.all()
                if profile.id in self._profiles
            ],
        }
        return {
            name: self._writer.put_lines(f"{name}.jsonl", map(_line, found))
            for name, found in shared.items()
        }

    def _lines(self, found: Iterable[Record]) -> Iterator[str]:
        for record in found:
            self._people.update(getattr(record, name, None) for name in ("person", "approver_id"))
            if isinstance(record, core.Run):
                self._profiles.add(record.profile)
            self._tally.tick()
            yield _line(record)

    def _source(self, compartment: str) -> Unloader:
        return Unloader(self._tx, CompartmentKey(self._tenant.id, CompartmentId(compartment)))


def _line(record: Record) -> str:
    return record.model_dump_json(exclude_none=True)


def _path_of(file: File) -> str:
    return f"files/{file.id}/{readable.file_name(file.name)}"


def _files(source: Unloader) -> Iterator[File]:
    for record in map(source.file, source.file_ids()):
        yield record.model_copy(update={"path": _path_of(record)})
