from bulkhead.gateway.db.queries.console_tokens import PassKind
from tests.databases import on_postgres_too


def bearer_of(database, output):
    token = output.split()[0].rpartition("/")[2]
    with database.transaction(read_only=True) as tx:
        return tx.console_tokens.bearer(PassKind.LINK, token)


@on_postgres_too
def test_the_operator_gets_a_link_and_can_end_one_tenants_sessions(northwind, database):
    northwind.apply('tenant = "other"\nspaces = ["slack:T0002"]')
    northwind.env["BULKHEAD_HTTP"] = "0.0.0.0:9000"
    assert "--tenant" in northwind.run("console", status=1)

    ours, theirs = (northwind.run(f"console --tenant {name}") for name in ("northwind", "other"))

    assert ours.startswith("http://localhost:9000/console/sign-in/")
    assert bearer_of(database, ours).user is None
    assert "Ended 1 session or link" in northwind.run("console --tenant northwind --sign-out-all")
    assert bearer_of(database, ours) is None and bearer_of(database, theirs)
