"""One row of the index for each text, passages among them, and an index for collections.

Ids and vectors carry over. The passages of files leave the transcript.
"""

import time
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.migrations.row_security import wall_by_compartment, wall_by_tenant

revision = "0022"
down_revision = "0021"

OWNERS = ["tenant_id", "compartment_id"]
SHELF_EPOCH = -1
AT_ONCE = 2_000
CARRIED_OVER = ["id", "model", "vector", "private_to", "expires_at", "memory_id"]
OF_A_LINE = ["message_id", "session_id", "turn"]


def upgrade() -> None:
    _create_compartment_index()
    _create_collection_index()
    connection, schema = op.get_bind(), sa.MetaData()
    schema.reflect(connection, only=["search_postings", "compartment_index"])
    tenants, compartments = schema.tables["tenants"], schema.tables["compartments"]
    # Row-level security binds the tables' owner too, so each is reached through its own handle.
    for tenant in connection.scalars(sa.select(tenants.c.id)).all():
        theirs = sa.select(compartments.c.id).where(compartments.c.tenant_id == tenant)
        for compartment in Handle(connection, tenant).run(theirs).scalars().all():
            _Compartment(Handle(connection, tenant, compartment), schema).carry_over()
    op.drop_table("search_postings")
    op.drop_table("search_entries")


class _Compartment:
    def __init__(self, db: Handle, schema: sa.MetaData) -> None:
        self._db = db
        self._tables = schema.tables
        self._owners = {"tenant_id": db.tenant_id, "compartment_id": db.compartment_id}

    def carry_over(self) -> None:
        entries, index = self._tables["search_entries"], self._tables["compartment_index"]
        files = set(self._db.run(self._select("files", "id")).scalars())
        in_order = self._select("search_entries").order_by(entries.c.id).limit(AT_ONCE)
        last = 0
        while batch := self._db.run(in_order.where(entries.c.id > last)).all():
            first, last = batch[0].id, batch[-1].id
            terms, passages = self._terms(first, last), self._passages(first, last)
            rows = [
                dict.fromkeys(index.c.keys()) | self._owners | _row(old, terms[old.id], passage)
                for old in batch
                if (passage := passages.get(old.id)) is None or passage.details["file"] in files
            ]
            if rows:
                self._db.run(index.insert(), rows)
        self._remove_shelves()

    def _terms(self, first: int, last: int) -> defaultdict[int, bytes]:
        query = self._select("search_postings", "entry_id", "term", "times")
        query = query.where(self._tables["search_postings"].c.entry_id.between(first, last))
        packed: defaultdict[int, bytes] = defaultdict(bytes)
        for row in self._db.run(query):
            packed[row.entry_id] += zlib.crc32(row.term.encode()).to_bytes(4, "little") * row.times
        return packed

    def _passages(self, first: int, last: int) -> dict[int, sa.Row[Any]]:
        line = self._tables["messages"].c
        query = self._select("messages").where(line.kind == "file", line.id.between(first, last))
        return {row.id: row for row in self._db.run(query)}

    def _remove_shelves(self) -> None:
        """They were sessions that held the passages, and no conversation."""
        messages, sessions = self._tables["messages"], self._tables["sessions"]
        shelves = self._select("sessions", "id").where(sessions.c.epoch == SHELF_EPOCH)
        for shelf in self._db.run(shelves).scalars().all():
            self._db.run(messages.delete().where(messages.c.session_id == shelf))
            self._db.run(sessions.delete().where(sessions.c.id == shelf))

    def _select(self, name: str, *columns: str) -> sa.Select[Any]:
        table = self._tables[name]
        return sa.select(*(table.c[*columns] if columns else table.c)).filter_by(**self._owners)


def _row(old: sa.Row[Any], terms: bytes, passage: sa.Row[Any] | None) -> dict[str, Any]:
    row = {name: getattr(old, name) for name in CARRIED_OVER}
    row |= {"stamp": time.time_ns(), "terms": terms}
    if passage is None:
        row |= {name: getattr(old, name) for name in OF_A_LINE}
        return row | {"kind": "memory" if old.memory_id else "line"}
    return row | {
        "kind": "file",
        "file_id": passage.details["file"],
        "number": passage.details["offset"],
        "person_id": passage.person_id,
        "made_at": passage.said_at,
        "title": passage.speaker,
        "heading": "",
        "packed_text": zlib.compress(passage.text.encode()),
    }


def _create_compartment_index() -> None:
    table = "compartment_index"
    op.create_table(
        table,
        *(sa.Column(name, sa.Text(), nullable=False) for name in OWNERS),
        *_searched(),
        sa.Column("private_to", sa.Text()),
        sa.Column("expires_at", sa.DateTime()),
        sa.Column("memory_id", sa.Text()),
        sa.Column("message_id", sa.BigInteger()),
        sa.Column("session_id", sa.Text()),
        sa.Column("turn", sa.BigInteger()),
        sa.Column("file_id", sa.Text()),
        sa.Column("person_id", sa.Text()),
        sa.Column("made_at", sa.DateTime()),
        *_passage(),
        sa.PrimaryKeyConstraint(*OWNERS, "id", name=f"pk_{table}"),
        sa.ForeignKeyConstraint(
            OWNERS, ["compartments.tenant_id", "compartments.id"], name=f"fk_{table}_compartments"
        ),
        _goes_with("message_id", "messages"),
        _goes_with("memory_id", "memories"),
        _goes_with("file_id", "files"),
    )
    op.create_index(f"ix_{table}_stamp", table, [*OWNERS, "stamp", "id"])
    op.create_index(f"ix_{table}_model", table, [*OWNERS, "model", "stamp"])
    for columns in (["message_id"], ["memory_id"], ["file_id"], ["document", "number"]):
        is_set = sa.text(f"{columns[0]} IS NOT NULL")
        op.create_index(
            f"ix_{table}_{columns[0]}",
            table,
            [*OWNERS, *columns],
            sqlite_where=is_set,
            postgresql_where=is_set,
        )
    wall_by_compartment(table)


def _create_collection_index() -> None:
    table = "collection_index"
    op.create_table(
        table,
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        *_searched(),
        *_passage(),
        sa.PrimaryKeyConstraint("tenant_id", "id", name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name=f"fk_{table}_tenants"),
    )
    op.create_index(f"ix_{table}_stamp", table, ["tenant_id", "collection", "stamp", "id"])
    op.create_index(f"ix_{table}_model", table, ["tenant_id", "model", "stamp"])
    op.create_index(
        f"ix_{table}_document", table, ["tenant_id", "collection", "document", "number"]
    )
    wall_by_tenant(table)


def _searched() -> Sequence[sa.Column[Any]]:
    return [
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("stamp", sa.BigInteger(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary()),
    ]


def _passage() -> Sequence[sa.Column[Any]]:
    return [
        sa.Column("document", sa.Text()),
        sa.Column("number", sa.Integer()),
        sa.Column("title", sa.Text()),
        sa.Column("heading", sa.Text()),
        sa.Column("page", sa.Integer()),
        sa.Column("packed_text", sa.LargeBinary()),
    ]


def _goes_with(column: str, source: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [*OWNERS, column],
        [f"{source}.{name}" for name in (*OWNERS, "id")],
        name=f"fk_compartment_index_{source}",
        ondelete="CASCADE",
    )
