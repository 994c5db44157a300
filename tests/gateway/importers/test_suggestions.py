import json

import pytest

from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.features.memory import suggesting
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.features.memory.suggestion_queries import Suggestions
from bulkhead.gateway.features.memory.words import memory_item
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from tests.gateway.importers.support import scope_at

TENANT = """
tenant = "northwind"
spaces = ["slack:T1"]
profiles.support.persona = "Help."
bindings = [
  { place = "slack:T1/C1", profile = "support", compartment = "acme" },
  { place = "slack:T1/C2", profile = "support", compartment = "globex" },
  { place = "slack:T1/dms", profile = "support" },
]
"""


def suggest(db, whom, texts):
    section = f"[[suggestions]]\n{whom}\ntexts = {json.dumps(texts)}"
    return apply(db, parse_tenant_file(TENANT + section))


def waiting(db, path, user="U1"):
    with db.transaction() as tx:
        scope = scope_at(tx, f"slack:T1/{path}", user)
        return sorted(each.text for each in Suggestions(tx.scoped(scope)).waiting(scope.inside))


def test_they_wait_only_where_the_file_says(database):
    suggest(database, 'compartment = "acme"', ["Pays late"])
    suggest(database, 'person = "slack:T1/U1"', ["Has a bad knee"])

    assert waiting(database, "C1") == ["Pays late"]
    assert waiting(database, "dms") == ["Has a bad knee"]
    assert waiting(database, "C2") == waiting(database, "dms", "U2") == []
    with pytest.raises(BadFile, match="not in `spaces`"):
        suggest(database, 'person = "slack:T2/U1"', ["Has a bad knee"])


def test_applying_again_brings_only_what_did_not_fit(database):
    texts = [f"Fact {number}" for number in range(102)]
    assert "2 suggestions for compartment acme did not fit" in str(
        suggest(database, 'compartment = "acme"', texts)
    )
    with database.transaction() as tx:
        scope = scope_at(tx, "slack:T1/C1")
        store = tx.scoped(scope)
        assert Memories(store).current(scope.inside, limit=10) == []
        saved, dismissed, *_ = Suggestions(store).waiting(scope.inside)
        Suggestions(store).take(saved.id)
        assert "imported and saved by" in memory_item(suggesting.save(store, scope, saved, "Admin"))
        Suggestions(store).take(dismissed.id)
        Suggestions(store).note_dismissal(dismissed)

    assert suggest(database, 'compartment = "acme"', texts) == [
        "+ 2 suggestions for compartment acme"
    ]
    assert set(waiting(database, "C1")) == set(texts) - {saved.text, dismissed.text}
