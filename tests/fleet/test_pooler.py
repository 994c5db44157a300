"""`serve` and a worker behind a real PgBouncer, in session mode."""

import asyncio
import os
import shutil
import socket
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from sqlalchemy import make_url

from bulkhead.gateway.db.unscoped.database import Database
from tests.cli.shell import free_address
from tests.databases import postgres_only
from tests.fleet.machines import PATIENCE, Fleet, until_status
from tests.rig import Process, until

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
pytestmark = [postgres_only, pytest.mark.skipif(not PGBOUNCER, reason="PgBouncer is missing")]


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@pytest.fixture
def open_folder():
    """PgBouncer does not run as root, and `tmp_path` is closed to others."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture
async def pooled_url(database_url, open_folder):
    url, port = make_url(database_url), int(free_address().split(":")[1])
    (open_folder / "users").write_text(f'"{url.username}" "{url.password or ""}"\n')
    (open_folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host={url.host} port={url.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "pool_mode = session\ndefault_pool_size = 48\nauth_type = trust\nauth_file = users\n"
    )
    user = ["--user", "nobody"] if os.geteuid() == 0 else []
    async with Process([PGBOUNCER, *user, "pgbouncer.ini"], {}, open_folder) as pooler:
        await pooler.alive_until(until(lambda: listens(port), PATIENCE))
        yield url.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)


async def test_a_fleet_answers_fails_over_and_lets_go(shell, slack, model, pooled_url):
    async with Fleet(shell, slack, model, pooled_url) as fleet:
        first, worker = await fleet.start("serve", "worker")
        second = await fleet.launch("serve")
        assert (await until_status(second, 503))["serve"] == "waiting to take over"
        await fleet.say()
        await fleet.posted(1)

        await first.kill()
        await until_status(second, 200)
        await fleet.say()
        await fleet.posted(2)
        assert fleet.texts == ["Answer 1.", "Answer 2."]

        await asyncio.gather(second.stop(), worker.stop())
        with closing(Database.open(shell.folder, pooled_url)) as db, db.backend.server_lock():
            assert not db.backend.weaknesses()
