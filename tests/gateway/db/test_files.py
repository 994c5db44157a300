from concurrent.futures import ThreadPoolExecutor

from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.services.documents.document import Document
from tests.databases import dump, postgres_only, until_one_waits_for_a_lock
from tests.gateway.memory.team import Team


@postgres_only
def test_a_file_that_is_removed_while_it_is_indexed_leaves_no_passage(database):
    scope = Team.open(database, "acme").scope
    with database.transaction() as tx:
        file = Files(tx.scoped(scope)).add(scope, "a", Document("text/plain", b"", "eleventy"), 9)
    assert "eleventy" in dump(database)

    def remove():
        with database.transaction() as tx:
            Files(tx.scoped(scope)).remove(file)

    with ThreadPoolExecutor() as threads, database.transaction() as tx:
        Files(tx.scoped(scope)).index_more(scope, file.id)
        removal = threads.submit(remove)
        until_one_waits_for_a_lock(database)
    removal.result()

    assert "eleventy" not in dump(database)
