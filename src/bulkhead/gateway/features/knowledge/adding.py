"""Adds files to a compartment's knowledge. One that cannot be read holds up no other."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.commands import Upload
from bulkhead.gateway.features.knowledge.access import Access, Opener
from bulkhead.gateway.features.knowledge.document_queries import digest
from bulkhead.gateway.features.knowledge.indexing import Progress, passages_of, until_indexed
from bulkhead.gateway.features.knowledge.outcome import Outcome
from bulkhead.gateway.services.documents.document import Document, Unreadable
from bulkhead.gateway.services.documents.reading import Reader

_NO_ROOM = (
    "this compartment’s space for knowledge is full, and `knowledge list` shows what takes it"
)
_LONGEST_NAME = 500


@dataclass(frozen=True, slots=True)
class Adding:
    opener: Opener
    quota: int | None
    """The most bytes of text that the compartment may then hold."""
    progress: Progress = lambda name, share: None
    outcome: Outcome = field(default_factory=Outcome)

    async def add(self, uploads: Sequence[Upload]) -> Outcome:
        """What is in already is passed over, so the same call resumes an interrupted one."""
        seen = set()
        async with Reader(most_characters=limits.DOCUMENT_CHARACTERS) as reader:
            for done, upload in enumerate(uploads):

                def tell(share: float, done: int = done) -> None:
                    self.progress(uploads[done].name, (done + share) / len(uploads))

                tell(0)
                try:
                    if upload.name in seen:
                        raise Unreadable("another file of this batch has the same name")
                    seen.add(upload.name)
                    await self._add(reader, upload, tell)
                except Unreadable as problem:
                    self.outcome.problems.append((upload.name, str(problem)))
        return self.outcome

    async def _add(self, reader: Reader, upload: Upload, tell: Callable[[float], None]) -> None:
        name = upload.name
        if len(name) > _LONGEST_NAME:
            raise Unreadable(f"its name has more than {_LONGEST_NAME} characters")
        content = await upload.read(limits.DOCUMENT_BYTES)
        sha256 = await asyncio.to_thread(digest, content)
        old = await self.opener.run(lambda at: at.documents.named(name, at.private_to))
        if old and old.sha256 == sha256 and old.is_indexed:
            self.outcome.unchanged += 1
            return
        document = await reader.read(name, content)
        passages = await asyncio.to_thread(passages_of, document)

        def begin(at: Access) -> tuple[str, float]:
            kept = self._keep(at, name, document, sha256)
            return kept, at.documents.index_more(kept, passages)

        def go_on(kept: str, at: Access) -> float:
            return at.documents.index_more(kept, passages)

        kept, share = await self.opener.run(begin)
        await until_indexed(share, partial(self.opener.run, partial(go_on, kept)), tell)
        if old and old.sha256 != sha256:
            self.outcome.replaced += 1
        else:
            self.outcome.added += 1

    def _keep(self, at: Access, name: str, document: Document, sha256: str) -> str:
        at.stores.begin_edit()
        old = at.documents.named(name, at.private_to)
        if old and old.sha256 == sha256:
            return old.id
        kept = at.documents.put(name, document, at.private_to)
        if self.quota is not None and at.documents.bytes_used() > self.quota:
            raise Unreadable(_NO_ROOM)  # This undoes the transaction, so the old one stays.
        at.record("knowledge.add", kept)
        return kept
