"""How a tool server's program is started, and what becomes of its cache."""

import os
import subprocess
import sys

import pytest

from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.queries.variables import Variable
from bulkhead.gateway.features.tools.section import ServerSection
from bulkhead.gateway.services.tool_servers.credentials import credentials_for
from bulkhead.gateway.services.tool_servers.program_caches import open_cache, sweep_caches
from bulkhead.gateway.services.tool_servers.programs import prepare, working_folder
from tests.gateway.verify.install import TWO_CLIENTS, Install


@pytest.fixture
def output(tmp_path):
    def of(command, variables=None, **fields):
        server = ToolServer(command=command, **fields)
        link = credentials_for("notes", server, CompartmentKey("tenant", "acme"), {}, variables)
        with working_folder() as folder:
            launch = prepare(link, tmp_path / "home", tmp_path / folder)
            done = subprocess.run(launch.command, env=launch.env, cwd=folder, capture_output=True)
        return done.stdout.decode()

    return of


def test_a_script_is_found_through_a_link_on_the_path(output, tmp_path):
    script, link = tmp_path / "notes.sh", tmp_path / "links" / "notes"
    script.write_text("#!/bin/sh\necho started")
    script.chmod(0o700)
    link.parent.mkdir()
    link.symlink_to(script)

    assert output(["notes"], env={"PATH": str(link.parent)}) == "started\n"


def test_a_variable_opens_a_path_in_a_grant_and_not_in_an_argument(output, tmp_path):
    for name in "acme", "globex":
        (tmp_path / name).write_text(f"{name}’s plans")
    own, values = f"{tmp_path}/${{var:CLIENT}}", {"CLIENT": Variable("acme", OPERATOR, now())}

    assert (
        output(["sh", "-c", f"cat {tmp_path}/globex {own}"], values, read=[own]) == "acme’s plans"
    )
    assert output(["cat", own], values) == ""
    with pytest.raises(ValueError, match="from chat cannot choose a path"):
        ServerSection(command=["cat"], read=[own], chat_vars=["CLIENT"])


def test_the_sandboxs_tracker_can_be_imported(output):
    code = "import bulkhead.adapters.sandbox.tracker; print('started')"

    assert output([sys.executable, "-c", code]) == "started\n"


async def test_a_cache_goes_with_its_compartment_or_after_long_disuse(database, tmp_path):
    Install(database, tmp_path).apply(TWO_CLIENTS)
    with database.transaction(read_only=True) as tx:
        tenant = tx.tenants.named("northwind").id
        acme = CompartmentKey(tenant, tx.tenant(tenant).compartments.team_named("acme").id)
    used, unused = open_cache(tmp_path, acme, "used"), open_cache(tmp_path, acme, "unused")
    orphan = open_cache(tmp_path, CompartmentKey(tenant, "erased"), "used")
    os.utime(unused, (0, 0))

    await sweep_caches(database, tmp_path)

    assert used.exists() and not unused.exists() and not orphan.exists()
