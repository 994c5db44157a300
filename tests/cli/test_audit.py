import json

from tests.cli.shell import NORTHWIND
from tests.databases import on_postgres_too


@on_postgres_too
def test_the_operator_filters_the_record_and_writes_json_lines(shell):
    shell.apply(NORTHWIND)
    shell.run("secret set TRACKER_TOKEN --compartment acme", "a-long-secret")

    shown = shell.run("audit admin --place slack:T0001/C0001 --person operator")
    shell.run("audit --compartment acme --since 1d --jsonl audit.jsonl")

    assert "binding.set" in shown and "compartment acme" in shown and "secret" not in shown
    written = (shell.folder / "audit.jsonl").read_text()
    entries = [json.loads(line) for line in written.splitlines()]
    assert [e["action"] for e in entries] == ["compartment.create", "binding.set", "secret.set"]
    assert {entry["actor"] for entry in entries} == {"operator"}
    assert "a-long-secret" not in written
    assert shell.run("audit --compartment acme --jsonl -") == written
    assert "nothing like that" in shell.run("audit --until 2020-01-01")


def test_a_mistaken_filter_is_named(shell):
    shell.apply(NORTHWIND)

    assert "no compartment" in shell.fails("audit --compartment acne")
    assert "routing" in shell.fails("audit rooting")
    assert "an account" in shell.fails("audit --person U0001")
    assert "No such file" in shell.fails("audit --jsonl missing/audit.jsonl")
