"""Blocks, their versions, and who holds each."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, func

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, TenantTopic, new_id, now
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.features.blocks.tables import (
    block_holders,
    block_versions,
    blocks,
    blocks_shown,
)
from bulkhead.routing.ids import CompartmentId, PersonId, ProfileId


@dataclass(frozen=True, slots=True, kw_only=True)
class Block:
    id: str = field(default_factory=new_id)
    label: str
    description: str = ""
    example: str = ""
    """Of its format."""
    limit: int = 2_000
    review: bool = True
    """Whether an assistant's write that other compartments will read waits for an admin."""
    stale_days: int = 90
    version: int = 0
    """The newest. 0 until it has a text."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    number: int
    text: str
    author: str
    """Who wrote it, or whose turn it was. An account, or `operator`."""
    person: PersonId | None = None
    profile: str | None = None
    trace: str | None = None
    """Both are set if an assistant wrote it."""
    made_at: datetime = field(default_factory=now)


@dataclass(frozen=True, slots=True, kw_only=True)
class Holder:
    block: str
    compartment: CompartmentId
    profile: ProfileId | None
    """`None` for every profile there."""
    writes: bool = False
    outsiders: bool = False
    """Whether somebody has confirmed that outsiders may read it there."""
    detached: bool = False
    """An admin took it away. The row stays, so that `apply` does not bring it back."""
    from_template: bool = field(default=False, compare=False)
    """A tenant file that does not name it leaves it as it is."""
    made_by: str = field(compare=False)
    made_at: datetime = field(default_factory=now, compare=False)

    @property
    def assistant(self) -> tuple[CompartmentId, ProfileId | None]:
        return self.compartment, self.profile


_HOLDERS = walled.select(block_holders).order_by(block_holders.c.made_at)
_HELD_IN = _HOLDERS.where(
    block_holders.c.compartment_id == bindparam("compartment"), ~block_holders.c.detached
)


class Blocks(TenantTopic):
    """Call `Tenants.begin_edit` before reading one that you will change."""

    def all(self) -> list[Block]:
        return self._where()

    def labelled(self, label: str) -> Block | None:
        return next(iter(self._where(blocks.c.label == label)), None)

    def by_id(self, ids: Collection[str]) -> list[Block]:
        return self._where(blocks.c.id.in_(ids)) if ids else []

    def save(self, block: Block) -> None:
        """Its settings. Only `write` moves its version."""
        settings = {
            "label": block.label,
            "description": block.description,
            "example": block.example,
            "size_limit": block.limit,
            "review": block.review,
            "stale_days": block.stale_days,
        }
        if not self._db.insert_if_new(blocks, id=block.id, version=0, **settings):
            self._db.run(self._db.update(blocks).where(blocks.c.id == block.id).values(settings))
        Audit(self._db).record(AuditKind.ADMIN, "block.save", block=block.id, review=block.review)

    def remove(self, block: str) -> None:
        audit = Audit(self._db)
        digests = [audit.digest(each.label) for each in self.by_id([block])]
        self._db.run(self._db.delete(blocks).where(blocks.c.id == block))
        audit.record(AuditKind.ADMIN, "block.delete", block=block, digests=digests)

    def write(self, block: str, version: Version) -> None:
        """The key of the versions' table lets only one write follow each version."""
        advance = self._db.update(blocks).where(blocks.c.id == block)
        self._db.run(advance.values(version=version.number))
        self._db.insert(
            block_versions,
            block_id=block,
            version=version.number,
            text=version.text,
            author=version.author,
            person_id=version.person,
            profile=version.profile,
            trace=version.trace,
            made_at=version.made_at,
        )
        Audit(self._db).record(
            AuditKind.ADMIN, "block.write", trace=version.trace, block=block, version=version.number
        )

    def current(self, block: Block) -> Version:
        return self.history(block.id, through=block.version, limit=1)[0]

    def history(self, block: str, *, through: int, limit: int) -> list[Version]:
        """The newest first."""
        query = (
            self._db.select(block_versions)
            .where(block_versions.c.block_id == block, block_versions.c.version <= through)
            .order_by(block_versions.c.version.desc())
        )
        return [
            Version(
                number=row.version,
                text=row.text,
                author=row.author,
                person=row.person_id,
                profile=row.profile,
                trace=row.trace,
                made_at=row.made_at,
            )
            for row in self._db.run(query.limit(limit))
        ]

    def _where(self, *conditions: ColumnElement[Any]) -> list[Block]:
        query = self._db.select(blocks).where(*conditions).order_by(blocks.c.label)
        return [
            Block(
                id=row.id,
                label=row.label,
                description=row.description,
                example=row.example,
                limit=row.size_limit,
                review=row.review,
                stale_days=row.stale_days,
                version=row.version,
            )
            for row in self._db.run(query)
        ]


class Holders(TenantTopic):
    """Call `Tenants.begin_edit` before changing one."""

    def of_block(self, block: str, *, detached: bool = False) -> list[Holder]:
        return self._where(block_holders.c.block_id == block, block_holders.c.detached == detached)

    def others(self, holder: Holder, limit: int) -> tuple[list[Holder], int]:
        """The first of its block's holders elsewhere, the writer foremost, and their number."""
        c = block_holders.c
        elsewhere = (c.block_id == holder.block) & (c.compartment_id != holder.compartment)
        counting = self._db.select(block_holders, func.count()).where(elsewhere, ~c.detached)
        writer = self._where(elsewhere, ~c.detached, c.writes)
        readers = self._where(elsewhere, ~c.detached, ~c.writes, limit=limit - len(writer))
        return writer + readers, self._db.run(counting).scalar_one()

    def in_compartment(self, compartment: CompartmentId) -> list[Holder]:
        return [_holder(row) for row in self._db.run(_HELD_IN, {"compartment": compartment})]

    def all(self) -> list[Holder]:
        return self._where(~block_holders.c.detached)

    def compartments_by_block(self) -> dict[str, set[CompartmentId]]:
        """Those that hold each block, or held it until they were detached."""
        c = block_holders.c
        found: dict[str, set[CompartmentId]] = {}
        for row in self._db.run(self._db.select(block_holders, c.block_id, c.compartment_id)):
            found.setdefault(row.block_id, set()).add(row.compartment_id)
        return found

    def save(self, holder: Holder) -> None:
        self._db.upsert(
            block_holders,
            block_id=holder.block,
            compartment_id=holder.compartment,
            profile_id=holder.profile or "",
            writes=holder.writes,
            outsiders=holder.outsiders,
            detached=holder.detached,
            from_template=holder.from_template,
            made_by=holder.made_by,
            made_at=holder.made_at,
        )
        self._audit("block.detach" if holder.detached else "block.attach", holder)

    def hand_to_file(self, holder: Holder) -> None:
        """From now on it lasts only as long as the tenant file lists it."""
        key = {
            "block_id": holder.block,
            "compartment_id": holder.compartment,
            "profile_id": holder.profile or "",
        }
        self._db.change(block_holders, key, from_template=False)

    def remove(self, holder: Holder) -> None:
        self._db.run(
            self._db.delete(block_holders).where(
                block_holders.c.block_id == holder.block,
                block_holders.c.compartment_id == holder.compartment,
                block_holders.c.profile_id == (holder.profile or ""),
            )
        )
        self._audit("block.detach", holder)

    def _audit(self, action: str, holder: Holder) -> None:
        Audit(self._db).record(
            AuditKind.ADMIN,
            action,
            compartment=holder.compartment,
            block=holder.block,
            profile=holder.profile,
            writes=holder.writes,
            outsiders=holder.outsiders,
        )

    def _where(self, *conditions: ColumnElement[Any], limit: int | None = None) -> list[Holder]:
        return [_holder(row) for row in self._db.run(_HOLDERS.where(*conditions).limit(limit))]


def _holder(row: Row[Any]) -> Holder:
    return Holder(
        block=row.block_id,
        compartment=row.compartment_id,
        profile=row.profile_id or None,
        writes=row.writes,
        outsiders=row.outsiders,
        detached=row.detached,
        from_template=bool(row.from_template),
        made_by=row.made_by,
        made_at=row.made_at,
    )


class BlocksShown(CompartmentTopic):
    """Which version of each block a run has seen. A write is judged by it."""

    def versions(self, run: str) -> dict[str, int]:
        query = self._db.select(blocks_shown).where(blocks_shown.c.run_id == run)
        return {row.block_id: row.version for row in self._db.run(query) if row.version}

    def told_of(self, run: str, block: str) -> int | None:
        """The newer version whose text a refusal gave it."""
        query = self._db.select(blocks_shown, blocks_shown.c.told_of).where(
            blocks_shown.c.run_id == run, blocks_shown.c.block_id == block
        )
        return self._db.run(query).scalar()

    def note(self, run: str, block: str, version: int) -> None:
        self._db.insert_if_new(blocks_shown, run_id=run, block_id=block, version=version)

    def note_own_write(self, run: str, block: str, version: int) -> None:
        self._db.upsert(blocks_shown, run_id=run, block_id=block, version=version, told_of=None)

    def note_told(self, run: str, block: str, version: int) -> None:
        shown = self.versions(run).get(block, 0)
        self._db.upsert(blocks_shown, run_id=run, block_id=block, version=shown, told_of=version)
