"""What autocomplete offers. It shows only what the caller could use."""

from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.queries import Blocks
from bulkhead.gateway.features.profiles.commands import listed_models
from bulkhead.gateway.operations.lifecycle.targets import visible_teams
from bulkhead.gateway.services.routes.admit import LEVELS
from bulkhead.gateway.services.routes.finding import usable_profiles
from bulkhead.gateway.services.routes.place_arguments import WORDS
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
            return [block.label for block in Blocks(store).all()]
        case "model":
            return [*listed_models(call), "default"]
        case "fallback":
            return [*listed_models(call), "none"]
        case "admit":
            return list(LEVELS)
        case "place":
            return list(WORDS)
    return []
