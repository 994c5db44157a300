"""Creating, renaming and offboarding in the shell, and what `apply` makes of each."""

import zipfile

import pytest

from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.operations.archives import export
from bulkhead.gateway.operations.erasure import removing
from bulkhead.gateway.operations.lifecycle import offboarding
from bulkhead.gateway.services.resolution.names import free_name
from bulkhead.routing.places import Space
from tests.cli.shell import NORTHWIND
from tests.databases import dump, on_postgres_too
from tests.gateway.memory.team import memory

DISCORD = "discord:900000000000000001"
CLIENTS = f"""{NORTHWIND}
[[bindings]]
place = "{DISCORD}/900000000000000002"
profile = "support"
compartment = "globex"
"""
CODE_NAMES = {"acme": "juniper", "globex": "larch"}


@pytest.fixture
def clients(shell, database):
    """Two compartments in two spaces, each of which remembers its code name."""
    shell.apply(CLIENTS)
    with database.transaction() as tx:
        tenant = tx.tenants.named("northwind").id
        person = tx.tenant(tenant).people.find_or_create(Space.parse("slack:T0001"), "U0001")
        for team in tx.tenant(tenant).compartments.teams():
            store = tx.compartment(CompartmentKey(tenant, team.id))
            Memories(store).add(memory(CODE_NAMES[team.name], person))
    return shell


def archived(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode()


@on_postgres_too
def test_each_of_the_four_is_made_named_and_found_by_its_name(northwind):
    run, fails = northwind.run, northwind.fails
    run("tenant create Contoso --space slack:T0002")
    assert "belongs to tenant contoso" in fails("tenant create rival --space slack:T0002")
    assert "already a tenant" in fails("tenant create contoso --space slack:T0003")
    assert "not free" in fails("tenant rename contoso --to northwind")
    run("tenant rename contoso --to fabrikam")
    run("tenant suspend fabrikam")
    fabrikam, untouched = run("tenant list").splitlines()
    assert fabrikam.startswith("fabrikam: suspended by the operator, since 20")
    assert untouched == "northwind: active"

    ours = "--tenant fabrikam"
    assert "not a Slack id" in fails(f"space create slack:sales {ours}")
    run(f"space create slack:T0003 --name sales {ours}")
    run(f"space rename Sales --to 'Sales EU' {ours}")
    assert "Say which" in fails(f"space suspend {ours}")
    assert "Suspended space slack:T0003" in run(f"space suspend sales-eu {ours}")

    assert "no account" in fails(f"person create slack:T0003/ann {ours}")
    assert "no person" in fails(f"person suspend slack:T0003/U0007 {ours}")
    run(f"person create slack:T0003/U0007 --name ann {ours}")
    run(f"person create sales-eu/U0008 {ours}")
    assert "Somebody else" in fails(f"person rename U0008 --to Ann {ours}")
    run(f"person suspend ann {ours}")
    assert "slack:T0003/U0007 (ann): suspended" in run(f"person list {ours}")
    assert "no person" in fails("person resume ann --tenant northwind")

    run(f"compartment create acme {ours}")
    assert "already a compartment" in fails(f"compartment create ACME {ours}")
    run(f"compartment suspend acme {ours}")
    assert "already suspended" in run(f"compartment suspend acme {ours}")
    assert "acme: active" in run("compartment list --tenant northwind")


def test_a_space_a_person_or_a_name_is_not_taken_twice(northwind):
    run, fails = northwind.run, northwind.fails
    assert "Nobody has been served yet" in run("person list")

    run("space create slack:T0002")
    assert "already in tenant" in fails("space create slack:T0002")
    run("space rename slack:T0002 --to sales")
    assert "Another space is called" in fails("space rename slack:T0001 --to Sales")
    run("compartment create leads --space sales")
    assert "Made in: slack:T0002" in run("compartment show leads")

    run("person create slack:T0001/U0007")
    assert "on record already" in fails("person create slack:T0001/U0007")
    run("person create sales/U0007")
    assert "Say which" in fails("person suspend U0007")
    assert "is the demo's" in fails("tenant rename northwind --to sandbox")


def test_a_file_suspends_a_tenant_and_each_level_shows_what_is_suspended(northwind):
    assert "is not suspended" in northwind.run("compartment resume acme")

    plan = northwind.apply(f'{NORTHWIND}[suspended]\ntenant = true\ncompartments = ["acme"]')

    assert "~ tenant northwind: suspended" in plan
    assert "The whole tenant is suspended" in northwind.run("space show slack:T0001")
    shown = northwind.run("tenant show")
    assert "Suspended compartments: 1" in shown and "Suspended spaces" not in shown


def test_the_plan_for_a_large_tenant_counts_what_it_does_not_name(northwind):
    binding = '[[bindings]]\nplace = "slack:T0001/C1{:03}"\nprofile = "support"\n'
    northwind.apply(NORTHWIND + "".join(map(binding.format, range(11))))

    plan = northwind.fails("tenant offboard northwind --data erase")

    assert "close 12 bindings" in plan and plan.count("slack:T0001/C") == 10
    assert ", 2 more)" in plan and "more team compartments" in plan


def test_apply_refuses_an_old_name_and_makes_no_twin(clients, database):
    clients.run("compartment rename acme --to initech")
    assert "was renamed `initech`" in clients.apply(CLIENTS, status=1)
    renamed = CLIENTS.replace("acme", "initech")
    assert "Nothing to change" in clients.apply(renamed)
    with database.transaction() as tx:  # Nor does a channel called #acme take the old name.
        assert free_name(tx.tenant(tx.tenants.named("northwind").id), "acme").startswith("acme-")
    assert "Made compartment acme" in clients.run("compartment create acme")

    clients.run("tenant rename northwind --to contoso")
    assert "belongs to tenant contoso" in clients.apply(renamed, status=1)
    assert clients.run("tenant list") == "contoso: active\n"


def test_apply_reopens_nothing_that_was_suspended_offboarded_or_erased(clients):
    clients.run("compartment suspend globex")
    clients.run("compartment offboard acme --confirm yes")

    plan = clients.apply(CLIENTS)
    assert "compartment globex stays suspended" in plan and "acme stays offboarded" in plan
    assert "Nothing to change" in plan
    explained = clients.run(f"explain {DISCORD}/900000000000000002")
    assert "Refused (compartment_suspended): suspended by the operator" in explained
    assert "was offboarded" in clients.apply(CLIENTS, "--force", status=1)

    clients.run("compartment offboard acme --data erase --confirm yes")
    assert "Nothing to change" in clients.apply(CLIENTS)
    assert "acme" not in clients.run("compartment list")

    clients.run("tenant offboard northwind --data erase --confirm yes")
    assert "was erased" in clients.apply(CLIENTS, status=1)
    assert "+ tenant northwind" in clients.apply(CLIENTS, "--force")


def test_a_space_leaves_with_what_was_made_there(clients, database):
    line = f"space offboard {DISCORD} --data export-and-erase --out left.zip"
    before = dump(database)
    plan = clients.fails(line)
    assert "erase for good the data (`globex`)" in plan and dump(database) == before

    clients.run(f"{line} --confirm yes")

    archive, kept = archived(clients.folder / "left.zip"), dump(database)
    assert "larch" in archive and "juniper" not in archive
    assert "juniper" in kept and "larch" not in kept
    assert "offboarded by the operator" in clients.run(f"space show {DISCORD}")


def test_a_bad_choice_changes_nothing(clients, database):
    before = dump(database)

    for flags, cause in {
        "--data export": "nowhere to put",
        "--data export --out ~nobody-at-all/a.zip": "nobody's home",
        "--data erase --out a.zip": "goes with",
        "--data export --out home/a.zip": "outside `BULKHEAD_HOME`",
    }.items():
        assert cause in clients.fails(f"compartment offboard acme {flags} --confirm yes")
    assert dump(database) == before


def test_nothing_is_erased_when_the_archive_cannot_be_written(clients, database):
    line = "compartment offboard acme --data export-and-erase --confirm yes"

    failure = clients.fails(f"{line} --out tenant.toml/acme.zip")

    assert "cannot be written" in failure and "Run it again" in failure
    assert "juniper" in dump(database)
    assert "partly offboarded" in clients.run("compartment show acme")


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (offboarding, "wind_down"),
        (offboarding, "settle"),
        (export, "record_export"),
        (offboarding, "erase"),
        (removing, "remove_compartment"),
    ],
)
def test_it_can_be_run_again_after_failing_at_any_step(
    clients, database, monkeypatch, module, step
):
    line = "compartment offboard acme --data export-and-erase --out out/left.zip --confirm yes"
    with monkeypatch.context() as broken:
        broken.setattr(module, step, _fail)
        clients.fails(line)
    first = clients.folder / "out/left.zip"
    assert "juniper" in (archived(first) if first.exists() else dump(database))

    assert "Offboarded" in clients.run(line)

    assert "juniper" in archived(first) and "juniper" not in dump(database)
    assert "larch" in dump(database)


def test_a_second_run_leaves_the_only_whole_archive_alone(clients, database, monkeypatch):
    line = "tenant offboard northwind --data export-and-erase --out left.zip --confirm yes"
    remove = removing.remove_compartment

    def remove_only_acme(tx, tenant, compartment):
        (remove if compartment.name == "acme" else _fail)(tx, tenant, compartment)

    with monkeypatch.context() as broken:
        broken.setattr(removing, "remove_compartment", remove_only_acme)
        clients.fails(line)
    assert "juniper" not in dump(database)

    assert "left-2.zip" in clients.run(line)
    assert all(code in archived(clients.folder / "left.zip") for code in CODE_NAMES.values())


def test_one_that_failed_at_its_last_step_says_so_until_it_is_finished(clients, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(offboarding, "_finish", _fail)
        clients.fails("compartment offboard acme --confirm yes")
    assert "acme: partly offboarded" in clients.run("compartment list")

    clients.run("compartment offboard acme --confirm yes")
    assert "acme: offboarded" in clients.run("compartment list")


def _fail(*args, **options):
    raise StoreUnavailable("the database went away")
