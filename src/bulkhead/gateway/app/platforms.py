"""Opens the platforms that the operator has chosen, or else the sandbox."""

from ipaddress import ip_address

from bulkhead.adapters.installed import DEMO
from bulkhead.adapters.protocol import Adapter
from bulkhead.adapters.sandbox.demo import BARE_TENANT_FILE, HANDBOOKS, SPACE, TENANT_FILE
from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.knowledge.document_queries import Documents
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.enrolment import DEMO_TENANT
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.services.documents.document import MARKDOWN, Document
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.gateway.services.secrets.grants import StoredGrants
from bulkhead.gateway.services.secrets.keyring import Keyring


def open_adapters(settings: Settings, db: Database) -> list[Adapter]:
    """Raises `SettingsError`."""
    for spec in settings.platforms:
        if problem := spec.problem(settings):
            raise SettingsError(problem)
    if not settings.has_platform:
        check_sandbox_address(settings)
        _enrol_demo(db)
    grants = StoredGrants(db, Keyring(settings.home))
    return [spec.open(settings, grants) for spec in settings.platforms or [DEMO]]


def check_sandbox_address(settings: Settings) -> None:
    """Raises `SettingsError`."""
    if not _is_loopback(settings.host):
        raise SettingsError(
            "With no platform token Bulkhead serves its sandbox, which has no sign-in. "
            "Set BULKHEAD_HTTP to a loopback address, or set a platform's tokens."
        )


def _enrol_demo(db: Database) -> None:
    with db.transaction(read_only=True) as tx:
        seeded = tx.tenants.of_space(SPACE) is not None
    apply(db, parse_tenant_file(BARE_TENANT_FILE if seeded else TENANT_FILE))
    if not seeded:
        _add_handbooks(db)


def _add_handbooks(db: Database) -> None:
    with db.transaction() as tx:
        tenant = tx.tenants.named(DEMO_TENANT)
        assert tenant
        for name, (title, text) in HANDBOOKS.items():
            client = find_compartment(tx.tenant(tenant.id), name)
            documents = Documents(tx.compartment(CompartmentKey(tenant.id, client.id)))
            documents.put_whole("handbook.md", Document(MARKDOWN, text.encode(), text, title))


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
