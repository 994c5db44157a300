"""`var`, and what `apply` and `doctor` say of a file's faults and its tool servers."""

import json
import sys

from tests.cli.shell import NORTHWIND
from tests.databases import dump, on_postgres_too
from tests.e2e.tools import tracker

TWO_CLIENTS = f"""{NORTHWIND}admit = "guests"

[[bindings]]
place = "slack:T0001/C0002"
profile = "support"
compartment = "globex"
admit = "guests"
"""


@on_postgres_too
def test_variables_go_with_their_compartment(northwind, database):
    northwind.apply(TWO_CLIENTS)
    northwind.run("var set zone Europe/Lisbon --compartment acme")
    assert "one line" in northwind.fails("var set ZONE 'a\nb' --compartment acme")
    assert northwind.run("var list --compartment globex") == ""

    northwind.run("export --compartment acme --out acme.zip")
    northwind.run("backup --out all.zip")
    northwind.run("import archive acme.zip --compartment copy")
    assert "ZONE  Europe/Lisbon" in northwind.run("var list --compartment copy")

    northwind.run("var remove ZONE --compartment acme")
    northwind.run("erase --compartment copy --yes")
    assert "Europe/Lisbon" not in dump(database)
    northwind.run("restore all.zip --yes")
    assert "ZONE  Europe/Lisbon" in northwind.run("var list --compartment acme")


def test_one_run_reports_every_fault_and_none_that_only_follows(northwind, database):
    before = dump(database)
    file = """
        tenant = "northwind"
        profiles.ops = { persona = "Ops.", tools = { wipe = "deny", refund = "ask" } }
        profiles.legal = { persona = "Legal.", modle = "x" }
        bindings = [
            { place = "slack:T0001/C0002", profile = "ops", compartment = "ops" },
            { place = "nowhere", profile = "ops", compartment = "initech" },
            { place = "slack:T0001/C0004", profile = "legal" },
            { place = "slack:T0001/C0005", profile = "suport", compartment = "globex" },
        ]
        blocks.release.readers = ["globex", "initech", "ops/ops"]
        blocks.terms.readers = ["acne"]
    """

    *faults, _ = northwind.apply(file, status=1).splitlines()

    assert [fault.split(": ")[1] for fault in faults] == [
        "profiles.legal.modle",
        "bindings[2].place",
        "profiles.ops",
        "profiles.ops",
        "bindings[4] (slack:T0001/C0005)",
        "blocks.terms",
    ]
    assert dump(database) == before


def test_the_hint_for_outsiders_keeps_those_who_have_the_block(shell):
    block = TWO_CLIENTS + "[blocks.terms]\n"
    both = block + 'readers = ["acme", "globex"]\n'
    hint = 'outsiders = ["acme", "globex"]'

    assert hint in shell.apply(both, status=1)
    assert hint in shell.apply(both + 'outsiders = ["acme"]', status=1)
    shell.apply(block + 'readers = ["acme"]\noutsiders = ["acme"]')
    assert hint in shell.apply(both, status=1)
    shell.apply(both + hint)


def test_apply_and_doctor_start_a_server_and_name_what_is_amiss(shell):
    file = TWO_CLIENTS.replace(
        "[[bindings]]", 'tools = { "desk_*" = "allow", desk_refunds = "ask" }\n[[bindings]]', 1
    )
    file += f"""
        [tool_servers.desk]
        command = {json.dumps([sys.executable, tracker.__file__])}
        env = {{ ZONE = "${{var:ZONE}}" }}
        [tool_servers.gone]
        command = ["no-such-program"]
    """
    assert "rules for the tools of desk are not checked" in shell.apply(file)
    shell.run("var set ZONE UTC --compartment acme")

    report = shell.fails("doctor")

    assert "desk for northwind/acme has 7 tools" in report
    assert "northwind/globex was not started: it needs `bulkhead var set ZONE`" in report
    assert "FAIL Tool server: gone of northwind" in report
    for said in report, shell.apply(file, status=1):
        assert "`desk_refunds` names no tool of `desk`. Did you mean `desk_refund`?" in said
