"""A conversation's working files, and the code that a run ran."""

from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.db.handle import CompartmentTopic, new_id, now
from bulkhead.gateway.features.workbench.tables import code_runs, working_files
from bulkhead.routing.ids import PersonId


@dataclass(frozen=True, slots=True, kw_only=True)
class WorkingFile:
    path: str
    made_at: datetime
    file_id: str | None
    """If it was uploaded. Then the compartment's files have its content."""


@dataclass(frozen=True, slots=True)
class Maker:
    session: str
    person: PersonId
    trace: str


class WorkingFiles(CompartmentTopic):
    def of_session(self, session: str) -> list[WorkingFile]:
        query = self._db.select(working_files, *working_files.c["path", "made_at", "file_id"])
        rows = self._db.run(query.where(working_files.c.session_id == session))
        return [WorkingFile(**row._asdict()) for row in rows]

    def content(self, session: str, path: str) -> bytes | None:
        row = self._db.find(working_files, session_id=session, path=path).first()
        return row.content if row else None

    def save(
        self, maker: Maker, path: str, *, content: bytes | None = None, file_id: str | None = None
    ) -> None:
        self._db.upsert(
            working_files,
            session_id=maker.session,
            path=path,
            person_id=maker.person,
            trace=maker.trace,
            made_at=now(),
            size=len(content or b""),
            file_id=file_id,
            content=content,
        )

    def remove(self, session: str, path: str) -> None:
        self._db.remove(working_files, session_id=session, path=path)

    def clear(self, session: str) -> None:
        self._db.remove(working_files, session_id=session)

    def drop_oldest_beyond(self, quota: int) -> None:
        """No command lists these, so nobody could be asked to make room."""
        query = self._db.select(working_files, *working_files.c["session_id", "path", "size"])
        sized = query.where(working_files.c.size > 0).order_by(working_files.c.made_at.desc())
        for row in self._db.run(sized).all():
            quota -= row.size
            if quota < 0:
                self.remove(row.session_id, row.path)


class CodeRuns(CompartmentTopic):
    def add(self, run: str, code: str) -> None:
        self._db.insert(code_runs, id=new_id(), run_id=run, trace=run, made_at=now(), code=code)

    def of_run(self, run: str) -> list[str]:
        query = self._db.select(code_runs, code_runs.c.code).where(code_runs.c.run_id == run)
        return list(self._db.run(query.order_by(code_runs.c.made_at)).scalars())
