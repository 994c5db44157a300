"""`bulkhead erase` and `bulkhead compartment retain`, as the operator types them."""

from types import SimpleNamespace
from unittest.mock import AsyncMock

from bulkhead.gateway.cli import tenants
from bulkhead.gateway.db.unscoped.database import Database
from tests.cli.shell import NORTHWIND
from tests.databases import dump


def test_it_needs_one_plain_target_and_a_yes(northwind, database):
    before = dump(database)

    for unclear in ("", "--compartment ''", "--compartment acme --whole-tenant", "--person ''"):
        assert "Say what to erase" in northwind.fails(f"erase --tenant northwind {unclear} --yes")
    assert "--tenant" in northwind.fails("erase --whole-tenant --yes")
    assert "Did you mean `acme`" in northwind.fails("erase --compartment acne --yes")
    assert "no person" in northwind.fails("erase --person slack:T0001/U0404 --yes")
    asked = northwind.fails("erase --compartment acme", "y")

    assert "`acme`" in asked and "slack:T0001/C0001" in asked and "add --yes" in asked
    assert dump(database) == before


def test_at_a_terminal_it_asks_and_only_a_yes_erases(northwind, database, monkeypatch):
    monkeypatch.setattr(Database, "rewrite", AsyncMock())  # The file's bytes are not the point.
    monkeypatch.setattr(tenants, "sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True)))

    assert "Nothing was erased" in northwind.fails("erase --compartment acme", "")
    assert "acme" in dump(database)
    assert "Erased 1 compartment" in northwind.run("erase --compartment acme", "y")
    assert "acme" not in dump(database)


def test_applying_the_old_file_does_not_bring_a_compartment_back(northwind, database):
    assert "Erased 1 compartment" in northwind.run("erase --compartment ACME --yes")

    assert "left out compartment acme" in northwind.apply(NORTHWIND)
    assert "closed" in northwind.run("routes")
    assert "acme" not in dump(database)
    assert "Nothing was unfinished" in northwind.run("erase --finish")


def test_a_tenant_goes_and_its_neighbour_stays(northwind, database):
    northwind.apply('tenant = "other"\nspaces = ["slack:T0002"]')

    assert "no compartment" in northwind.fails("erase --tenant other --compartment acme --yes")
    northwind.run("erase --tenant northwind --whole-tenant --yes")

    stored = dump(database)
    assert "northwind" not in stored and "acme" not in stored and "other" in stored
    assert "tenant.erase" in stored


def test_only_a_shorter_retention_period_needs_a_yes(northwind):
    retain = "compartment retain acme"

    assert "until they are erased" in northwind.run(retain)
    for bad in ("0", "soon", "1.5", "9" * 5_000):
        assert "days" in northwind.fails(f"{retain} --days {bad} --confirm yes")
    assert "Nothing has changed" in northwind.fails(f"{retain} --days 30")
    northwind.run(f"{retain} --days '30 days' --confirm yes")
    assert "for 30 days" in northwind.run(retain)
    assert "for 90 days" in northwind.run(f"{retain} --days 90d")
    assert "until they are erased" in northwind.run(f"{retain} --days Forever")


def test_a_retention_period_needs_one_compartment_to_apply_to(northwind):
    person = "--person slack:T0001/U0007"
    northwind.run("person create slack:T0001/U0007")

    for unclear in ("", f"acme {person}"):
        assert "Name a `compartment` or a `person`" in northwind.fails(
            f"compartment retain {unclear}"
        )
    assert "no compartment of their own" in northwind.fails(f"compartment retain {person}")
