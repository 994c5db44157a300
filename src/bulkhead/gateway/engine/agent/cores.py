"""Chooses the agent core for a scope."""

import pkgutil

from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.engine.agent.mirror import Mirror
from bulkhead.gateway.engine.agent.model_core import ModelCore
from bulkhead.gateway.engine.agent.models import Models
from bulkhead.gateway.engine.agent.protocol import AgentCore
from bulkhead.gateway.engine.agent.request import OPERATOR, Payer
from bulkhead.gateway.services.spend.prices import load_price_list
from bulkhead.routing.bindings import Profile
from bulkhead.routing.scope import Scope


class Cores:
    def __init__(self, settings: Settings) -> None:
        """Raises `SettingsError` if the operator's own core cannot be loaded."""
        self.models = Models(settings)
        self._settings = settings
        self._own = _load(settings.agent) if settings.agent else None
        self._budgets: dict[tuple[str | None, str | None], int] = {}

    def last_budget(self, profile: Profile) -> int | None:
        """What `choose` last gave for the same models. The next is nearly always the same."""
        return self._budgets.get((profile.model, profile.fallback_model))

    async def choose(self, scope: Scope, account: Payer = OPERATOR) -> tuple[AgentCore, int]:
        """The core and its budget in tokens. Raises `NotSetUp`."""
        core, budget = await self._choose(scope, account)
        self._budgets[scope.profile.model, scope.profile.fallback_model] = budget
        return core, budget

    async def _choose(self, scope: Scope, account: Payer) -> tuple[AgentCore, int]:
        settings = self._settings
        model = scope.profile.model or settings.model
        if self._own:
            await load_price_list()
            return self._own, settings.model_tokens.get(model or "", settings.context_tokens)
        if model is None and scope.conversation.space.traits.is_demo:
            return Mirror(), settings.context_tokens
        budget = await self.models.budget(scope.profile, account)
        return ModelCore(self.models, account, budget), budget


def _load(name: str) -> AgentCore:
    try:
        factory = pkgutil.resolve_name(name)
        core: AgentCore = factory() if callable(factory) else factory
    except Exception as error:  # It is the operator's code, and may raise anything.
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise SettingsError(
            f"BULKHEAD_AGENT: {name} cannot be loaded ({cause}). "
            "Write module:factory, where the factory takes no arguments."
        ) from None
    if not callable(getattr(core, "answer", None)):
        raise SettingsError(f"BULKHEAD_AGENT: {name} gives nothing with an `answer` method")
    return core
