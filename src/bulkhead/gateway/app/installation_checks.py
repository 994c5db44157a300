"""What `bulkhead doctor` finds among the Slack workspaces that have installed the app."""

from bulkhead.adapters.installed import SPECS
from bulkhead.adapters.protocol import Check
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets.grants import open_grant
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring

_SUBJECT = "Slack installations"


def check_installations(settings: Settings, db: Database) -> list[Check]:
    """It asks Slack nothing, as there may be thousands."""
    with db.transaction(read_only=True) as tx:
        stored, enrolled = tx.installations.all(), tx.installations.tenant_names()
    keyring, checks = Keyring(settings.home), []
    for each in stored:
        try:
            open_grant(keyring, each)
        except KeyProblem as problem:
            mend = "Put the key file back, or have the workspace install the app again."
            checks.append(Check(_SUBJECT, False, f"{each.space}: {problem}. {mend}"))
    if stored and not checks:
        checks.append(
            Check(_SUBJECT, True, f"{keyring.path} opens {counted(len(stored), 'token')}")
        )
    if not all(SPECS[each.space.platform].takes_installations(settings) for each in stored):
        checks.append(
            Check(_SUBJECT, True, "none is served without SLACK_CLIENT_ID", is_warning=True)
        )
    if waiting := sum(each.is_workspace for each in stored) - len(enrolled):
        found = f"{waiting:,} in no tenant: see `bulkhead installation list --waiting`"
        checks.append(Check(_SUBJECT, True, found, is_warning=True))
    return checks
