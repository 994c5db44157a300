"""The walls and limits around a model's code. Each program is small, and would end by itself."""

import asyncio
import os
import sys

import psutil
import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.features.workbench import folders
from bulkhead.gateway.features.workbench.execution import execute
from bulkhead.gateway.services.confinement.allowances import Limit
from tests.rig import until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it is Linux's")
SLEEP = "import os, subprocess, sys, threading, time\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CODE_PROCESSES", 5)

    async def run(code, files=None, **settings):
        small = {"code_memory_mb": 100, "code_disk_mb": 2} | settings
        return await execute(Settings(home=tmp_path, **small), SLEEP + code, files or {}, {})

    yield run
    assert not any(tmp_path.glob("workbench/*"))


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        (Limit.MEMORY, "bytearray(120_000_000)"),
        (Limit.OUTPUT, "for _ in range(300): print('x' * 1000)"),
        (Limit.DISK, "open('big', 'wb').write(bytes(3_000_000))"),
        (Limit.DISK, "for n in range(3): open(f'../tmp/{n}', 'wb').write(bytes(900_000))"),
        (Limit.DISK, "for n in range(200): open(str(n), 'w').close()"),
        (Limit.DISK, "for n in range(30): os.mkdir('d' * 200); os.chdir('d' * 200)"),
        (Limit.PROCESSES, "for _ in range(7): threading.Timer(20, int).start()"),
    ],
)
async def test_it_is_stopped_at_a_limit(run, limit, code):
    execution = await run(code, code_memory_mb=100 if limit is Limit.MEMORY else 500)

    assert execution.passed is limit and not execution.working


@linux_only
@pytest.mark.parametrize(
    ("limit", "code"),
    [
        (Limit.MEMORY, "os.fork(); os.fork(); held = b'x' * 30_000_000"),
        (Limit.DISK, "import tempfile\nheld = [tempfile.TemporaryFile() for _ in range(3)]\n"
         "for file in held: file.write(bytes(900_000))"),
    ],
)  # fmt: skip
async def test_a_limit_covers_what_is_spread_out(run, limit, code):
    assert (await run(f"{code}\ntime.sleep(20)")).passed is limit


@linux_only
async def test_no_process_starts_beyond_the_limit_even_under_root(run):
    code = "for n in range(8): print(subprocess.Popen(['sleep', '20']).pid)"

    execution = await run(code)

    started = [int(pid) for pid in execution.printed.split()]
    assert (execution.passed, len(started)) == (Limit.PROCESSES, 4)
    assert not any(map(is_alive, started))
    assert not (await run("for _ in range(8): subprocess.run('true', check=True)")).status


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_its_time_is_limited(run):
    assert (await run("time.sleep(20)", code_seconds=0.5)).passed is Limit.TIME


async def test_cancelling_ends_it(run, tmp_path):
    running = asyncio.create_task(run("open('began', 'w'); time.sleep(50)"))
    await until(lambda: any(tmp_path.glob("workbench/*/work/began")), 30)

    running.cancel()

    await until(lambda: not any(tmp_path.glob("workbench/*")), 20)


@linux_only
async def test_it_changes_no_attribute_of_the_gateways_files(run, tmp_path):
    key = tmp_path / "key"
    key.touch(0o600)
    before = key.stat()
    code = f"""
import shutil
shutil.copy2('given', 'out/copy')
for call, *arguments in [
    (os.chmod, {str(key)!r}, 0o644),
    (os.utime, {str(key)!r}),
    (os.chown, {str(key)!r}, -1, -1),
    (os.setxattr, {str(key)!r}, 'user.note', b'x'),
    (os.link, {str(key)!r}, 'out/key'),
]:
    try: call(*arguments); print(call)
    except OSError: pass
if os.fork() == 0:
    try: os.setsid(); print('left its group')
    except OSError: pass
else:
    os.wait()
"""
    execution = await run(code, {"given": b"text"})

    assert (execution.printed, execution.outputs) == ("", {"copy": b"text"})
    assert key.stat().st_ctime_ns == before.st_ctime_ns


async def test_no_link_is_followed(run, tmp_path):
    (tmp_path / "key").write_text("secret")
    links = f"""
os.symlink('{tmp_path}/key', 'out/file'); os.symlink('{tmp_path}', 'out/folder')
os.mkfifo('out/pipe'); open('out/real', 'w').write('made')
"""
    execution = await run(links)
    assert execution.outputs == {"real": b"made"}
    assert sorted(execution.not_kept) == ["out/file", "out/folder", "out/pipe"]

    for code in (
        f"os.rmdir('out'); os.symlink('{tmp_path}', 'out')",
        f"os.chdir('..'); os.rename('work', 'old'); os.symlink('{tmp_path}', 'work')",
    ):
        execution = await run(code)
        assert (execution.status, execution.outputs, execution.working) == (0, {}, {})
    assert (tmp_path / "key").read_text() == "secret"


def test_a_folder_that_a_killed_gateway_left_is_removed(tmp_path):
    old, new = tmp_path / "workbench" / "old", tmp_path / "workbench" / "new"
    for folder in old, new:
        (folder / "work").mkdir(parents=True)
    os.utime(old, (0, 0))

    folders.remove_abandoned(tmp_path, 60)

    assert (old.exists(), new.exists()) == (False, True)


async def test_the_data_libraries_work_within_the_usual_limits(tmp_path):
    pytest.importorskip("openpyxl")
    code = """
import docx, pandas
from reportlab.pdfgen.canvas import Canvas
pandas.DataFrame({'sales': [1, 3]}).to_excel('out/a.xlsx')
pandas.read_excel('out/a.xlsx').plot().figure.savefig('out/a.png')
docx.Document().save('out/a.docx')
Canvas('out/a.pdf').save()
"""
    execution = await execute(Settings(home=tmp_path), code, {}, {})

    assert execution.printed == ""
    assert sorted(execution.outputs) == ["a.docx", "a.pdf", "a.png", "a.xlsx"]
