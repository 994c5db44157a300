import json
import stat
from contextlib import closing, contextmanager
from dataclasses import replace

from bulkhead.gateway.cli.session import choose_compartment
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.secrets.vault import Vault

SET = "secret set TRACKER_TOKEN --tenant northwind --compartment acme"


@contextmanager
def secrets_of(shell, compartment):
    with closing(
        Database.open(shell.folder / "home", shell.env.get("BULKHEAD_DATABASE_URL"))
    ) as db:
        owner = choose_compartment(db, None, compartment)
        with db.transaction() as tx:
            yield tx.compartment(owner).secrets


def values(shell, compartment="acme"):
    with secrets_of(shell, compartment) as stored:
        opened = Vault(Keyring(shell.folder / "home"), stored).opened()
    return {name: secret.value for name, secret in opened.items()}


def test_a_secret_comes_on_standard_input_less_its_final_newline(northwind):
    printed = northwind.run(SET, "\ufeff two\nlines \r") + northwind.run(
        "secret list --compartment Acme"
    )

    assert values(northwind) == {"TRACKER_TOKEN": " two\nlines "}
    assert "TRACKER_TOKEN" in printed and "lines" not in printed
    assert stat.S_IMODE((northwind.folder / "home/keys.json").stat().st_mode) == 0o600
    northwind.run("secret remove tracker_token --compartment acme")
    assert values(northwind) == {}


def test_a_slip_keeps_nothing_and_repeats_no_value(northwind):
    assert "hunter2" not in northwind.fails(f"{SET} hunter2", "hunter2")
    assert "from 6 to" in northwind.fails(SET, "")
    assert "acme has no secret TOKEN" in northwind.fails("secret remove TOKEN --compartment acme")
    assert "acme has no variable REGION" in northwind.fails("var remove REGION --compartment acme")
    assert "Did you mean `acme`?" in northwind.fails(SET.replace("acme", "acne"), "hunter2")
    assert values(northwind) == {}


def test_a_sealed_secret_opens_for_its_own_compartment_and_name_alone(northwind):
    northwind.run("bind support --place slack:T0001/C0002 --compartment globex")
    northwind.run(SET, "hunter2")
    with secrets_of(northwind, "acme") as stored:
        (sealed,) = stored.all()
        stored.put(replace(sealed, name="RENAMED"))
    with secrets_of(northwind, "globex") as stored:
        stored.put(sealed)

    assert values(northwind) == {"TRACKER_TOKEN": "hunter2", "RENAMED": None}
    assert values(northwind, "globex") == {"TRACKER_TOKEN": None}
    assert "globex: TRACKER_TOKEN cannot be opened" in northwind.fails("keys rotate")


def test_rotation_moves_every_secret_to_a_new_key(northwind):
    ring = northwind.folder / "home/keys.json"
    northwind.run(SET, "hunter2")
    (old,) = json.loads(ring.read_text())["keys"]
    assert "Deleted 0 keys" in northwind.run("keys retire")

    assert "encrypts 1 secret" in northwind.run("keys rotate")
    assert old in ring.read_text() and old not in northwind.run("secret list --compartment acme")
    assert "Deleted 1 key" in northwind.run("keys retire")

    assert old not in ring.read_text() and values(northwind) == {"TRACKER_TOKEN": "hunter2"}
    assert "opens 1 secret" in northwind.run("doctor")
    ring.write_text("{")
    assert "acme: TRACKER_TOKEN" in northwind.fails("doctor")
    assert "is damaged" in northwind.fails(SET, "hunter3") and ring.read_text() == "{"
