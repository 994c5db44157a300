"""`explain`, `reindex`, and the admins' commands as the operator has them."""

from importlib.metadata import version

from tests.cli.shell import NORTHWIND

THREAD = "slack:T0001/C0001/1700000000.000100"


def test_it_prints_its_version(shell):
    assert shell.run("--version") == f"{version('bulkhead-gateway')}\n"


def test_explain_prints_the_chain_and_where_it_ends(northwind):
    assert northwind.run(f"explain {THREAD}").splitlines() == [
        "Tenant northwind. Nearest first:",
        f"  thread   {THREAD}: no binding",
        "  channel  slack:T0001/C0001: profile support, compartment acme",
        "  space    slack:T0001: no binding",
        "Served through slack:T0001/C0001: profile support, compartment acme, admits members.",
    ]
    assert "Refused (unbound)" in northwind.run("explain slack:T0001/C0002")
    assert "is in no tenant" in northwind.fails("explain slack:T0002/C0001")
    assert "write slack:TEAM_ID" in northwind.fails("explain '#general'")


def test_the_operator_makes_a_profile_and_binds_it(northwind):
    northwind.run("profile create legal --persona 'You read contracts.'")
    northwind.run("bind Legal --place slack:T0001/C0002 --compartment deals --admit guests")

    assert "legal, compartment deals, admits guests" in northwind.run("explain slack:T0001/C0002")
    assert "Did you mean `legal`" in northwind.fails("bind legl --place slack:T0001/C0003")
    assert "slack:" in northwind.fails("bind legal")
    assert "C0003" not in northwind.run("routes")


def test_with_several_tenants_a_command_acts_in_the_one_named(shell):
    assert "no tenant yet" in shell.fails("routes")
    shell.apply(NORTHWIND)
    shell.apply('tenant = "other"\nspaces = ["slack:T0002"]')

    assert "--tenant: `northwind` or `other`" in shell.fails("routes")
    assert "Did you mean `northwind`" in shell.fails("routes --tenant nortwind")
    assert "acme" not in shell.run("routes --tenant other")
    shell.fails("unbind slack:T0001/C0001 --tenant other")
    assert "compartment acme" in shell.run("routes --tenant Northwind")


def test_reindex_takes_every_compartment_or_the_one_named(northwind):
    northwind.run("bind support --place slack:T0001/C0002")

    assert northwind.run("reindex") == "Indexed 0 entries in 2 compartments.\n"
    assert northwind.run("reindex --compartment Acme") == "Indexed 0 entries in 1 compartment.\n"
    assert "no compartment globex" in northwind.fails("reindex --compartment globex")
