"""A live database to verify, set up as an operator and its people would."""

from contextlib import contextmanager
from dataclasses import replace

from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import read_tenant_file
from bulkhead.gateway.verify.report import report_on
from bulkhead.gateway.verify.running import verify
from bulkhead.routing.places import Place

SUPPORT = """
[profiles.support]
persona = "You answer support questions."
"""


def tenant(name, *spaces):
    return f'tenant = "{name}"\nspaces = {list(spaces)}\nadmin_space = "{spaces[0]}"\n{SUPPORT}'


def binding(place, compartment=None, profile="support", **more):
    options = {"place": place, "profile": profile, "compartment": compartment, **more}
    return "\n[[bindings]]\n" + "".join(f'{k} = "{v}"\n' for k, v in options.items() if v)


TWO_CLIENTS = (
    tenant("northwind", "slack:T1")
    + binding("slack:T1/C1", "acme")
    + binding("slack:T1/C2", "globex")
)


class Install:
    def __init__(self, db, folder):
        self.db, self.folder = db, folder

    def apply(self, *sections):
        path = self.folder / "tenant.toml"
        path.write_text("".join(sections))
        apply(self.db, read_tenant_file(path))

    @contextmanager
    def store(self, name="northwind"):
        with self.db.transaction() as tx:
            yield tx.tenant(tx.tenants.named(name).id)

    def change(self, place, **changes):
        with self.store() as store:
            store.bindings.save(replace(store.bindings.at(Place.parse(place)), **changes))

    def verify(self):
        with self.db.transaction(read_only=True) as tx:
            tenants = [each.id for each in tx.tenants.all()]
        self.outcome = verify(self.db, tenants)
        return report_on(self.outcome)
