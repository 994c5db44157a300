"""An archive that has been opened, and the checks that it passes before anything is written."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import TypeVar

from bulkhead.gateway.base import limits
from bulkhead.gateway.db import records as core
from bulkhead.gateway.db.record_values import Record
from bulkhead.gateway.features.blocks.records import Block
from bulkhead.gateway.features.files.records import File
from bulkhead.gateway.features.memory.records import Memory
from bulkhead.gateway.operations.archives import records
from bulkhead.gateway.operations.archives.contents import SERIES, Series
from bulkhead.gateway.operations.archives.manifest import FORMAT, VERSION, Manifest, Packed
from bulkhead.gateway.operations.archives.zip_reading import ZipReader, damaged, parsed, shown
from bulkhead.gateway.operations.archives.zip_writing import Progress, Tally
from bulkhead.routing.envelopes import Audience

R = TypeVar("R", bound=Record)

_REFERENCES = {
    "person": "people",
    "approver_id": "people",
    "session": "sessions",
    "run": "runs",
}


class ArchiveFile:
    """Its calls raise `BadZip`."""

    def __init__(self, reader: ZipReader) -> None:
        self._reader = reader
        self.manifest = reader.manifest(Manifest, FORMAT, VERSION)
        self.people = self._shared("people", records.Person)
        self.profiles = self._shared("profiles", records.Profile)
        self.blocks = self._shared("blocks", Block)
        self.total = sum(sum(packed.counts.values()) for packed in self.manifest.compartments)

    def each(self, packed: Packed, series: Series) -> Iterator[Record]:
        path, count = f"{packed.folder}/{series.name}.jsonl", packed.counts.get(series.name, 0)
        return self._records(path, count, series.record)

    def content(self, packed: Packed, file: File) -> bytes:
        path = f"{packed.folder}/{file.path}"
        content = self._reader.content(path, limits.FILE_BYTES)
        if (len(content), hashlib.sha256(content).hexdigest()) != (file.size, file.sha256):
            raise damaged(f"{shown(path)} is not the file that files.jsonl describes")
        return content

    def check(self, progress: Progress | None = None) -> None:
        """Read all that an import would."""
        every, tally = self.manifest.compartments, Tally(progress, self.total)
        known = {
            "people": {person.id for person in self.people},
            "profiles": {profile.id for profile in self.profiles},
        }
        ids = {packed.id for packed in every}
        if not len(every) == len(ids) == len({packed.folder for packed in every}):
            raise damaged("it lists a compartment twice")
        for holder in (holder for block in self.blocks for holder in block.holders):
            if holder.compartment not in ids or holder.profile not in {None, *known["profiles"]}:
                raise damaged("blocks.jsonl names a holder that is missing")
        for packed in every:
            _check_owner(packed, known["people"])
            _check_series(packed)
            self._check_records(packed, known | {"sessions": set(), "runs": set()}, tally)

    def _check_records(self, packed: Packed, known: dict[str, set[str]], tally: Tally) -> None:
        corrections: dict[str, str | None] = {}
        for series in SERIES:
            where = shown(f"{packed.folder}/{series.name}.jsonl")
            for record in self.each(packed, series):
                _check_references(record, known, where)
                match record:
                    case core.Session() | core.Run():
                        known[series.name].add(record.id)
                    case File():
                        self.content(packed, record)
                    case Memory():
                        corrections[record.id] = record.superseded_by
                    case core.Message(kind="tool", details=core.Details(arguments=None)):
                        raise damaged(f"{where} has a tool call without arguments")
                tally.tick()
        if _has_cycle(corrections):
            raise damaged(f"a memory in {shown(packed.folder)} supersedes itself")

    def _shared(self, name: str, model: type[R]) -> list[R]:
        return list(self._records(f"{name}.jsonl", self.manifest.counts.get(name, 0), model))

    def _records(self, path: str, count: int, model: type[R]) -> Iterator[R]:
        for where, line in self._reader.lines(path, count):
            yield parsed(model, line, where)


def _check_owner(packed: Packed, people: set[str]) -> None:
    is_personal = packed.owner in people and packed.audience is Audience.OWNER
    is_a_teams = packed.owner is None and packed.audience is not Audience.OWNER and packed.name
    if not (is_personal or is_a_teams):
        raise damaged(f"{shown(packed.folder)} is neither a named team's nor a person's")


def _check_series(packed: Packed) -> None:
    """Or an import would leave out, unsaid, the rows of a feature that this install lacks."""
    known = {series.name for series in SERIES}
    for name, count in packed.counts.items():
        if count and name not in known:
            raise damaged(f"it holds {shown(name)}, which this Bulkhead has no table for")


def _check_references(record: Record, known: Mapping[str, set[str]], where: str) -> None:
    fields = _REFERENCES | ({"profile": "profiles"} if isinstance(record, core.Run) else {})
    for field, series in fields.items():
        if (value := getattr(record, field, None)) and value not in known[series]:
            raise damaged(f"{where} refers to {value}, which is not in {series}.jsonl")


def _has_cycle(successors: dict[str, str | None]) -> bool:
    """It empties `successors`."""
    while successors:
        start, following = successors.popitem()
        chain = {start}
        while following in successors:
            chain.add(following)
            following = successors.pop(following)
        if following in chain:
            return True
    return False
