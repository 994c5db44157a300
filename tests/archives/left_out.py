"""What an archive does not hold, and why. A test fails for any table or column not named."""

_SET_UP = "the tenant's set-up, which may name other compartments; `bulkhead dump` prints it"
_IN_FLIGHT = "work under way, which must not be taken up elsewhere"
_DERIVED = "an import makes it again"
_THIS_INSTALL = "about this install, and no part of a compartment"
_CREDENTIAL = "a credential"
_TOTALS = "totals over many compartments"

TABLES = {
    **dict.fromkeys(("secrets", "link_codes", "console_passes", "installations"), _CREDENTIAL),
    **dict.fromkeys(("search_entries", "search_postings", "copies"), _DERIVED),
    **dict.fromkeys(("spend_totals", "spend_days"), _TOTALS),
    **dict.fromkeys(
        ("inbox", "outbox", "checkpoints", "long_results", "blocks_shown", "reservations"),
        _IN_FLIGHT,
    ),
    **dict.fromkeys(("timers", "consolidations"), "they would act by surprise"),
    **dict.fromkeys(
        ("spaces", "bindings", "slots", "profile_versions", "tool_servers", "caps"), _SET_UP
    ),
    **dict.fromkeys(("former_names", "person_names", "space_names"), "labels for the admins"),
    **dict.fromkeys(
        ("claims", "bookmarks", "notices", "visits", "stewards", "wrong_codes", "suspensions"),
        _THIS_INSTALL,
    ),
    **dict.fromkeys(
        ("tombstones", "closed_dms", "scrubs_owed", "restores", "former_tenants"), _THIS_INSTALL
    ),
    **dict.fromkeys(("waiting_messages", "listening", "channel_categories"), _THIS_INSTALL),
    "one_time_records": _CREDENTIAL,
    "install_states": _CREDENTIAL,
    "unfinished_imports": _IN_FLIGHT,
    "links": "only the person may link their accounts, and they prove it to each install",
    "cached_results": "business data, which is read live",
}

COLUMNS = {
    "sessions.fence": _IN_FLIGHT,
    "runs.question_id": _IN_FLIGHT,
    **dict.fromkeys(("approvals.arguments", "approvals.question"), "blanked when the turn ends"),
    "approvals.carried_out": "nothing imported is carried out",
    **dict.fromkeys(("files.characters", "files.indexed"), _DERIVED),
    **dict.fromkeys(
        ("steps.id", "ledger.id", "rulings.id", "spend.id", "audit.id"),
        "the order of the lines stands for it",
    ),
    "audit.details": "it may name another compartment",
    **dict.fromkeys(("audit.space", "audit.personal"), "it only says which admins may read"),
    **dict.fromkeys(
        ("tenants.admin_space", "tenants.admins", "tenants.staff_roles", "tenants.models"), _SET_UP
    ),
    **dict.fromkeys(
        ("tenants.id", "tenants.last_epoch", "people.created_at", "retention_periods.due_at"),
        _THIS_INSTALL,
    ),
    **dict.fromkeys(
        (
            *("profiles.version", "blocks.id", "blocks.version"),
            *("block_versions.block_id", "block_versions.version", "block_versions.made_at"),
            *("block_versions.author", "block_versions.profile", "block_versions.trace"),
            *("block_holders.block_id", "block_holders.made_by", "block_holders.made_at"),
            *("person_policies.version", "person_policies.made_at"),
        ),
        "the history of a setting, of which only the present value goes in",
    ),
}

ELSEWHERE = {
    "tenants": ("name",),
    "compartments": ("id", "name", "audience", "made_in", "owner_id", "created_at"),
    "retention_periods": ("days",),
    "person_policies": ("person_id", "rules"),
    "people": ("id",),
    "identities": ("space", "user_id", "person_id"),
    "profiles": ("id", "name"),
    "blocks": ("label", "description", "example", "size_limit", "review", "stale_days"),
    "block_versions": ("text", "person_id"),
    "block_holders": ("profile_id", "writes", "outsiders", "detached"),
    "files": ("content",),
}
"""Exported, but in the manifest, in a shared series or as a file."""
