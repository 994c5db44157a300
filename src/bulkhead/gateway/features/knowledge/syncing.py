"""Brings a collection into step with its source. What it cannot fetch keeps its old copy."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol, TypeVar

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.search_index.passages import NewPassage
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.knowledge.collection_queries import (
    Collection,
    Collections,
    Copies,
    Copy,
    Kind,
)
from bulkhead.gateway.features.knowledge.document_queries import digest
from bulkhead.gateway.features.knowledge.indexing import Progress, passages_of, until_indexed
from bulkhead.gateway.features.knowledge.outcome import Outcome
from bulkhead.gateway.features.knowledge.sources.folder import Folder
from bulkhead.gateway.features.knowledge.sources.git import Repository
from bulkhead.gateway.features.knowledge.sources.source import (
    Fetched,
    Gone,
    Listed,
    Source,
    SourceDown,
)
from bulkhead.gateway.services.documents.document import Unreadable
from bulkhead.gateway.services.documents.reading import Reader

T = TypeVar("T")

_LONGEST_NAME = 600
"""PostgreSQL indexes no more than some 2,700 bytes."""


class Writer(Protocol):
    async def __call__(self, work: Callable[[TenantStore], T]) -> T: ...


class _Withdrawn(SourceDown):
    """The collection was removed, or given another source, during its sync."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Syncing:
    collection: Collection
    write: Writer
    home: Path
    retries: bool = False
    """Whether a document that could not be read is tried again, though it has not changed."""
    progress: Progress = lambda name, share: None
    outcome: Outcome = field(default_factory=Outcome)

    async def run(self) -> Outcome:
        """Raises `SourceDown`, once that is on record."""
        try:
            async with (
                _opened(self.collection, self.home) as source,
                Reader(most_characters=limits.DOCUMENT_CHARACTERS) as reader,
            ):
                await self._follow(source, reader)
        except _Withdrawn:
            raise
        except SourceDown as down:
            await self._note(str(down))
            raise
        await self._note(None)
        return self.outcome

    async def _follow(self, source: Source, reader: Reader) -> None:
        known = {copy.name: copy for copy in await self._with_copies(Copies.all)}
        stamps = {name: self._trusted_stamp(copy) for name, copy in known.items()}
        listing = await source.list(stamps)
        if len(listing) > limits.DOCUMENTS_IN_A_COLLECTION:
            raise SourceDown(f"it has more than {limits.DOCUMENTS_IN_A_COLLECTION:,} documents")
        for name in known.keys() - {listed.name for listed in listing}:
            await self._remove(known[name])
        for done, listed in enumerate(listing):

            def tell(share: float, done: int = done) -> None:
                self.progress(listing[done].name, (done + share) / len(listing))

            tell(0)
            old, stamp = known.get(listed.name), stamps.get(listed.name, "")
            if len(listed.name) > _LONGEST_NAME:
                self.outcome.problems.append((listed.name, "its name is too long"))
            elif old and listed.stamp and listed.stamp == stamp:
                self._count_unchanged(old)
            else:
                await self._update(source, reader, listed, old, tell)

    def _trusted_stamp(self, copy: Copy) -> str:
        is_settled = not self.retries if copy.problem else copy.is_indexed
        return copy.stamp if is_settled else ""

    async def _update(
        self,
        source: Source,
        reader: Reader,
        listed: Listed,
        old: Copy | None,
        tell: Callable[[float], None],
    ) -> None:
        fetched = None
        try:
            fetched = await source.fetch(listed, self._trusted_stamp(old) if old else "")
            if fetched:
                await self._take(reader, listed, fetched, old, tell)
            elif old:
                self._count_unchanged(old)
        except Gone:
            if old:
                await self._remove(old)
        except Unreadable as problem:
            self.outcome.problems.append((listed.name, str(problem)))
            # With no stamp, what could not be fetched is asked for again next time.
            stamp = fetched.stamp if fetched else ""
            await self._with_copies(partial(_mark, listed.name, stamp, str(problem)))

    async def _take(
        self,
        reader: Reader,
        listed: Listed,
        fetched: Fetched,
        old: Copy | None,
        tell: Callable[[float], None],
    ) -> None:
        sha256 = await asyncio.to_thread(digest, fetched.content)
        if old and old.sha256 == sha256 and old.is_indexed:
            await self._with_copies(partial(_mark, listed.name, fetched.stamp, None))
            self.outcome.unchanged += 1
            return
        document = await reader.read(fetched.file_name, fetched.content)
        passages = await asyncio.to_thread(passages_of, document)
        new = Copy(
            name=listed.name,
            title=document.title,
            link=listed.link,
            stamp=fetched.stamp,
            sha256=sha256,
        )
        copy, share = await self._with_copies(partial(_begin, new, passages))
        go_on = partial(self._with_copies, lambda copies: copies.index_more(copy, passages))
        await until_indexed(share, go_on, tell)
        if old and old.is_indexed:
            self.outcome.replaced += 1
        else:
            self.outcome.added += 1

    def _count_unchanged(self, copy: Copy) -> None:
        if copy.problem:
            self.outcome.problems.append((copy.name, copy.problem))
        else:
            self.outcome.unchanged += 1

    async def _remove(self, copy: Copy) -> None:
        await self._with_copies(lambda copies: copies.remove(copy))
        self.outcome.removed += 1

    async def _note(self, problem: str | None) -> None:
        await self._locked(lambda store: Collections(store).note_sync(self.collection, problem))

    async def _with_copies(self, work: Callable[[Copies], T]) -> T:
        return await self._locked(lambda store: work(Copies(store, self.collection.id)))

    async def _locked(self, work: Callable[[TenantStore], T]) -> T:
        def checked(store: TenantStore) -> T:
            if not Collections(store).lock(self.collection):
                raise _Withdrawn("the tenant file changed it meanwhile")
            return work(store)

        return await self.write(checked)


def _begin(new: Copy, passages: list[NewPassage], copies: Copies) -> tuple[Copy, float]:
    """An interrupted sync of the same content is taken up where it stopped."""
    if (old := copies.named(new.name)) and old.sha256 == new.sha256:
        new = replace(new, id=old.id)
    elif old:
        copies.remove(old)
    copies.save(new)
    return new, copies.index_more(new, passages)


def _mark(name: str, stamp: str, problem: str | None, copies: Copies) -> None:
    copies.save(replace(copies.named(name) or Copy(name=name), stamp=stamp, problem=problem))


@asynccontextmanager
async def _opened(collection: Collection, home: Path) -> AsyncIterator[Source]:
    match collection.kind:
        case Kind.FOLDER:
            yield Folder(Path(collection.location), home)
        case Kind.GIT:
            with TemporaryDirectory(prefix="bulkhead-git-") as scratch:
                yield Repository(collection.location, Path(scratch))
        case Kind.SITE:
            # It loads an HTTP client, which most of the shell's commands can do without.
            from bulkhead.gateway.features.knowledge.sources.site import Site, open_session

            async with open_session() as session:
                yield Site(collection.location, session)
