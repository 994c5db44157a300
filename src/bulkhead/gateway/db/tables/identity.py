"""Links between a person's accounts, and the codes that make them."""

from sqlalchemy import Boolean, Integer, PrimaryKeyConstraint, UniqueConstraint

from bulkhead.gateway.db.tables.columns import Instant
from bulkhead.gateway.db.tables.declare import in_tenant, optional, required, tenant_table
from bulkhead.gateway.db.tables.handling import (
    CREDENTIAL,
    NOTHING_SAID,
    THIS_INSTALL,
    No,
)

links = tenant_table(
    "links",
    required("person_id"),
    optional("partner_id"),
    required("borrows", Boolean),
    optional("moved_at", Instant),
    PrimaryKeyConstraint("tenant_id", "person_id"),
    UniqueConstraint("tenant_id", "partner_id"),
    in_tenant("person_id", "people", ondelete="CASCADE"),
    in_tenant("partner_id", "people", ondelete="CASCADE", name="fk_links_partner"),
    export=No("only the person may link their accounts, and they prove it to each install"),
    places={},
    canary=NOTHING_SAID,
    copied_to_verify={},
    copied_to_rehearse=True,
)

link_codes = tenant_table(
    "link_codes",
    required("person_id"),
    required("id"),
    required("code_hash"),
    required("address"),
    required("expires_at", Instant),
    optional("answerer_id"),
    required("agreed", Boolean),
    PrimaryKeyConstraint("tenant_id", "person_id"),
    UniqueConstraint("tenant_id", "code_hash"),
    in_tenant("person_id", "people", ondelete="CASCADE"),
    in_tenant("answerer_id", "people", ondelete="CASCADE", name="fk_link_codes_answerer"),
    export=CREDENTIAL,
    places={},
    canary=NOTHING_SAID,
    backed_up=False,
)

wrong_codes = tenant_table(
    "wrong_codes",
    required("person_id"),
    required("tries", Integer),
    required("counted_until", Instant),
    PrimaryKeyConstraint("tenant_id", "person_id"),
    in_tenant("person_id", "people", ondelete="CASCADE"),
    export=THIS_INSTALL,
    places={},
    canary=NOTHING_SAID,
)
