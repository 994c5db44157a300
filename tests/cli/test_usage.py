import csv
from contextlib import closing

from bulkhead.gateway.cli.session import choose_compartment
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.spend.queries import Charge, Spend, this_month


def test_the_table_has_a_tenants_month_and_its_names_stay_text(northwind):
    northwind.run("bind support --place slack:T0001/C0002 --compartment 007")
    northwind.run("bind support --place slack:T0001/C0003 --compartment märz")
    northwind.apply('tenant = "other"\nspaces = ["slack:T0002"]')
    charges = [
        ("acme", Charge("openai:gpt-4o", 100, 10, 350)),
        ("acme", Charge("openai:gpt-4o", 100, 10, 350)),
        ("007", Charge("=cmd|calc", 5, 1, None)),
        ("märz", Charge("ollama:a,b", 1, 1, 0)),
    ]
    url = northwind.env.get("BULKHEAD_DATABASE_URL")
    with closing(Database.open(northwind.folder / "home", url)) as db:
        for name, charge in charges:
            owner = choose_compartment(db, "northwind", name)
            with db.transaction() as tx:
                Spend(tx.compartment(owner)).add("trace", None, charge)

    northwind.run("usage --tenant northwind --out usage.csv")

    text = (northwind.folder / "usage.csv").read_text(encoding="utf-8-sig")
    assert list(csv.reader(text.splitlines()))[1:] == [
        [this_month(), "northwind", "'007", "team", "'=cmd|calc", "5", "1", ""],
        [this_month(), "northwind", "acme", "team", "openai:gpt-4o", "200", "20", "0.0007"],
        [this_month(), "northwind", "märz", "team", "ollama:a,b", "1", "1", "0"],
    ]
    for empty in ("--tenant other", "--tenant northwind --month 2001/1"):
        assert len(northwind.run(f"usage {empty}").splitlines()) == 1
    assert "2030-01" in northwind.fails("usage --month May")
