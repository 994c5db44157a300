import pytest

from bulkhead.gateway.features.blocks.queries import Holders
from bulkhead.gateway.operations.walls.last_verified import Verdict, last_verified
from bulkhead.gateway.verify import report
from tests.gateway.verify.conftest import quick  # noqa: F401 (a fixture)
from tests.gateway.verify.install import TWO_CLIENTS, binding

LONG = "the-client-with-the-very-longest-of-name"


@pytest.fixture
def clients(shell):
    shell.apply(TWO_CLIENTS + binding("slack:T1/C3", LONG))
    return shell


def kept(shell, database):
    with database.transaction(read_only=True) as tx:
        return last_verified(shell.folder / "home", tx.tenants.named("northwind").id)


def test_it_prints_a_matrix_and_writes_a_report_with_no_model_at_hand(clients, database):
    clients.env |= {"COLUMNS": "30", "BULKHEAD_AGENT": "no:such", "BULKHEAD_EMBEDDINGS": "nor:this"}

    printed = clients.run("verify")

    assert f" 3  {LONG}  .  .  #   held" in printed.splitlines()
    assert "Not covered:" in printed
    assert "Every wall held." in printed
    page = (clients.folder / "bulkhead-verify.html").read_text()
    assert all(name in page for name in ("acme", "globex", LONG, "does not cover"))
    assert list(kept(clients, database).compartments.values()) == [Verdict.HELD] * 3
    (result,) = (clients.folder / "home" / "verified").iterdir()
    assert not any(name in f"{result.name}{result.read_text()}" for name in ("acme", "northwind"))


def test_a_leak_fails_it_and_many_compartments_are_summed_up(clients, database, monkeypatch):
    monkeypatch.setattr(Holders, "in_compartment", lambda self, compartment: self.all())
    monkeypatch.setattr(report, "MOST_IN_A_MATRIX", 2)

    printed = clients.fails("verify")

    assert printed.startswith(f"Leaked: 3 compartments (acme, globex, {LONG})")
    assert "A wall is down." in printed
    assert kept(clients, database).verdict is Verdict.LEAKED


def test_a_clients_report_names_no_other(clients):
    printed = clients.run("verify --compartment Acme --out acme.html")

    page = (clients.folder / "acme.html").read_text()
    assert "acme: held" in printed
    assert "slack:T1/C1" in page
    assert not any(name in printed + page for name in ("globex", LONG, "C2", "C3", "northwind"))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--compartment acne", "Did you mean"),
        ("--tenant contoso", "There is no tenant contoso"),
        ("--out home/walls.html", "outside BULKHEAD_HOME"),
        ("--out .", "is a folder"),
        ("--out nowhere/walls.html", "There is no folder nowhere"),
    ],
)
def test_bad_options_are_refused_before_the_run(clients, options, said):
    assert said in clients.fails(f"verify {options}")
    assert not (clients.folder / "home" / "verified").exists()


def test_with_no_tenant_it_says_how_to_make_one(shell):
    assert "bulkhead init" in shell.fails("verify")
