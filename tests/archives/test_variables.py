import json

from bulkhead.gateway.db.handle import CompartmentKey
from tests.archives.zips import pack, sample


def test_a_persons_archive_cannot_claim_that_the_operator_set_a_variable(shell, database):
    entries = sample()
    manifest = json.loads(entries["manifest.json"]) | {"version": 2}
    claim = {"name": "REPO", "value": "/srv/a", "set_by": "operator", "set_at": manifest["made_at"]}
    for packed in manifest["compartments"]:
        packed["counts"]["variables"] = 1
        entries[f"{packed['folder']}/variables.jsonl"] = json.dumps(claim)
    pack("edited.zip", entries | {"manifest.json": json.dumps(manifest)})

    assert "Check its 1 variable" in shell.run("import archive edited.zip")

    with database.transaction(read_only=True) as tx:
        tenant = tx.tenants.named("example").id
        compartments = tx.tenant(tenant).compartments
        setters = {
            bool(each.owner): tx.compartment(CompartmentKey(tenant, each.id)).variables.all()
            for each in compartments.all()
        }
    assert (setters[False]["REPO"].set_by, setters[True]["REPO"].set_by) == ("operator", "import")
