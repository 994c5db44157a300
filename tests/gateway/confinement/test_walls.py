"""What a confined program can and cannot do, on files, sockets and processes of the test's own."""

import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from bulkhead.gateway.services.confinement import starting
from bulkhead.gateway.services.confinement.own_files import own_files
from bulkhead.gateway.services.confinement.permits import CannotConfine, Permit

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it is Linux's")
REFUSED = 77


async def can(code, read=(), **permitted):
    """Whether the code runs to its end. Any failure but a refusal fails the test."""
    guarded = f"import os, socket\ntry: {code}\nexcept (OSError, MemoryError): os._exit({REFUSED})"
    command = [sys.executable, "-I", "-S", "-c", guarded]
    permit = Permit(read=[*own_files(command, ""), *read], **permitted)
    status = (await starting.run(command, permit, seconds=60)).status
    assert status in (0, REFUSED)
    return status == 0


def written(path, text="text"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture(params=[None, pytest.param(2, marks=linux_only)], ids=["this kernel", "Linux 5.19"])
def any_kernel(request, monkeypatch, tmp_path):
    """An older kernel is played by a launcher whose library is told that it has that ABI."""
    if request.param:
        older = f"""
import runpy, sys
sys.path.append(sys.argv[sys.argv.index("--libraries") + 1])
import landlockpy._syscall
landlockpy._syscall.abi_version = lambda: {request.param}
runpy.run_path({str(starting._LAUNCHER)!r}, run_name="__main__")
"""
        monkeypatch.setattr(starting, "_LAUNCHER", written(tmp_path / "older.py", older))


@pytest.fixture
def neighbour():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process.pid


async def test_it_reads_and_writes_what_it_was_granted(tmp_path, any_kernel):
    file = written(tmp_path / "manuals" / "a.txt")

    assert await can(f"open('{file}').read()", read=[file.parent])
    assert await can(f"open('{file}', 'a').write('!')", write=[file.parent])

    assert not await can(f"open('{file}').read()")
    for change in "open(f, 'a')", "os.truncate(f, 0)", "os.open(f, os.O_TRUNC)", "os.remove(f)":
        assert not await can(f"f = '{file}'; {change}", read=[file.parent]), change
    assert file.read_text() == "text!"


async def test_what_is_private_stays_closed_inside_a_grant(tmp_path):
    manual, keys = written(tmp_path / "app" / "manual"), written(tmp_path / "app" / "home" / "keys")
    (tmp_path / "app" / "link").symlink_to(keys)
    permit = {"read": [tmp_path], "private": [keys.parent]}

    assert await can(f"open('{manual}')", **permit)
    assert not await can(f"open('{keys}')", **permit)
    assert not await can(f"open('{tmp_path}/app/link')", **permit)
    with pytest.raises(CannotConfine, match="holds Bulkhead’s own files"):
        await can("pass", write=[tmp_path], private=[keys.parent])


async def test_a_link_that_it_could_have_made_opens_nothing(tmp_path):
    payroll, link = written(tmp_path / "payroll"), written(tmp_path / "work" / "a").with_name("b")
    link.symlink_to(payroll)

    assert await can(f"open('{payroll}')", read=[link])
    assert not await can(f"open('{payroll}')", read=[link], write=[link.parent])


async def test_it_signals_itself_and_no_other_process(neighbour, any_kernel):
    assert await can("os.kill(os.getpid(), 0)")
    assert not await can(f"os.kill({neighbour}, 0)")


@linux_only
async def test_it_learns_nothing_of_another_process(neighbour):
    assert await can("open('/proc/self/environ').read()")
    assert not await can(f"open('/proc/{neighbour}/cmdline').read()")
    assert not await can(f"open('/proc/{neighbour}/environ').read()", read=[Path("/proc")])
    assert not await can(f"import resource; resource.prlimit({neighbour}, resource.RLIMIT_CORE)")


async def test_the_network_is_open_only_if_permitted():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        for code in f"create_connection({address})", f"socket(type=2).sendto(b'x', {address})":
            assert await can(f"socket.{code}", network=True)
            assert not await can(f"socket.{code}")


async def test_a_socket_file_needs_a_grant():
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as server:
        path = Path(folder, "database")
        server.bind(str(path))
        server.listen()
        code = f"socket.socket(socket.AF_UNIX).connect('{path}')"

        assert await can(code, network=True, write=[path])
        assert not await can(code, network=True)


async def test_it_starts_programs_only_if_permitted_and_threads_always():
    code = "import subprocess; subprocess.run(['/usr/bin/true'], check=True)"

    assert await can(code, subprocesses=True)
    assert not await can(code)
    assert await can("import threading; threading.Thread(target=print).start()")


@linux_only
async def test_its_memory_and_time_are_limited():
    assert await can("bytes(300_000_000)")
    assert not await can("bytes(300_000_000)", memory_bytes=200_000_000)
    with pytest.raises(TimeoutError):
        await starting.run(["/bin/sleep", "600"], Permit(), seconds=0.1)


async def test_a_script_brings_its_modules_and_not_the_files_beside_it(tmp_path):
    script, module = written(tmp_path / "server.py"), written(tmp_path / "notes" / "__init__.py")
    other = written(tmp_path / "tenant.toml")
    own = own_files([sys.executable, str(script)], "")

    assert await can(f"open('{script}'), open('{module}')", read=own)
    assert not await can(f"open('{other}')", read=own)
