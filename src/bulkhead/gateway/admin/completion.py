"""What autocomplete offers. It shows only what the caller could use."""

from bulkhead.gateway.admin.admit import LEVELS
from bulkhead.gateway.admin.binder import usable_profiles
from bulkhead.gateway.admin.call import Call
from bulkhead.gateway.admin.commands.profiles import listed_models
from bulkhead.gateway.admin.lifecycle.targets import visible_teams
from bulkhead.gateway.admin.spots import WORDS
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.routing.roles import Role


def candidates(tx: Transaction, call: Call, option: str) -> list[str]:
    if call.role is Role.MEMBER and option != "place":
        return []  # A member's command may have an option that is only for admins.
    store = tx.tenant(call.tenant.id)
    match option:
        case "profile" | "name":
            return [profile.name for profile in usable_profiles(store, call.confined_to)]
        case "compartment":
            return [team.name for team in visible_teams(store, call)]
        case "label":
            return [block.label for block in store.blocks.all()]
        case "model":
            return [*listed_models(call), "default"]
        case "fallback":
            return [*listed_models(call), "none"]
        case "admit":
            return list(LEVELS)
        case "place":
            return list(WORDS)
    return []
