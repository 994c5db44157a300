"""Which of the files that code leaves are kept, and what is said of the others."""

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.features.workbench.execution import execute
from bulkhead.gateway.services.confinement import supervising
from bulkhead.gateway.services.confinement.allowances import Outcome


@pytest.fixture
def leave(tmp_path, monkeypatch):
    """In place of a program that writes these files and ends."""

    async def leave(files, given=None):
        def write(*_, start_in, **__):
            for path, content in files.items():
                (start_in / path).write_bytes(content)
            return Outcome(status=0, output=b"", passed=None)

        monkeypatch.setattr(supervising, "supervise", write)
        return await execute(Settings(home=tmp_path), "", given or {}, {})

    return leave


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("out/large", bytes(1_000_001), "it is over 1 MB"),
        ("out/two\nlines", b"42", "its name is too long, or not text"),
        ("out/blank", b"", "it is empty"),
    ],
    ids=["large", "name", "empty"],
)
async def test_one_that_cannot_be_uploaded_costs_no_other(leave, monkeypatch, path, content, cause):
    monkeypatch.setattr(limits, "FILE_BYTES", 1_000_000)

    execution = await leave({path: content, "out/sum.txt": b"42", "__init__.py": b""})

    assert execution.not_kept == {path: cause}
    assert execution.outputs == {"sum.txt": b"42"} and execution.working == {"__init__.py": b""}


async def test_no_more_are_uploaded_than_a_message_holds(leave):
    most = limits.FILES_IN_A_MESSAGE

    execution = await leave({f"out/{number}": b"42" for number in range(most + 1)})

    assert len(execution.outputs) == most
    assert list(execution.not_kept.values()) == [f"one run uploads {most} files at most"]


@pytest.mark.parametrize(("limit", "most"), [("CODE_KEPT_FILES", 2), ("CODE_KEPT_BYTES", 5)])
async def test_only_new_files_count_against_what_a_run_may_keep(leave, monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, most)
    given = {"attached.csv": b"a long table"}

    execution = await leave({"x": b"42", "y": b"42", "z": b"42"}, given)

    assert len(execution.working) == 3 and given.items() <= execution.working.items()
    assert list(execution.not_kept.values()) == ["the run left too many files, or too large ones"]
