"""Cuts a file into passages, and puts them in the index a batch at a time."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from bulkhead.gateway.contracts.hooks import IndexingStep
from bulkhead.gateway.db.handle import CompartmentHandle, Parameters
from bulkhead.gateway.db.search_index.entries import EntryKind
from bulkhead.gateway.db.search_index.file_passages import FilePassages
from bulkhead.gateway.db.search_index.passages import AT_ONCE, NewPassage, rows_for
from bulkhead.gateway.db.search_index.terms import TermPacker
from bulkhead.gateway.features.files.tables import files
from bulkhead.gateway.services.documents.passages import cut


def steps_for(
    file: str, name: str, media_type: str, indexed: int, text: str
) -> Iterator[IndexingStep]:
    remaining = (passage for passage in cut(text, media_type) if passage.end > indexed)
    start, packer = indexed, TermPacker()
    while start < len(text):
        batch = list(islice(remaining, AT_ONCE))
        end = batch[-1].end if len(batch) == AT_ONCE else len(text)
        new = [NewPassage(each.text, " > ".join(each.headings), each.page) for each in batch]
        rows = [
            row | {"number": passage.offset}
            for row, passage in zip(rows_for(EntryKind.FILE, name, new, packer), batch, strict=True)
        ]
        yield IndexingStep(partial(_store, file, start, end, rows), end / len(text))
        start = end


def _store(file: str, start: int, end: int, rows: list[Parameters], db: CompartmentHandle) -> None:
    """It does nothing if the file has gone, or another turn has taken this step."""
    moved_on = db.update(files).where(files.c.id == file, files.c.indexed == start)
    facts = files.c.id.label("file_id"), *files.c["person_id", "private_to", "made_at"]
    if found := db.run(moved_on.values(indexed=end).returning(*facts)).first():
        FilePassages(db).add(found._asdict(), rows)
