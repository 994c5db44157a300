"""Chooses the agent core for a scope."""

import pkgutil

from bulkhead.gateway.base.loading import run_loader
from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.engine.agent.mirror import Mirror
from bulkhead.gateway.engine.agent.model_core import ModelCore
from bulkhead.gateway.engine.agent.models import Models, NotSetUp
from bulkhead.gateway.engine.agent.outside.core import OutsideAgent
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
        self._own = _load(settings.agent, "BULKHEAD_AGENT") if settings.agent else None
        self._of_profiles: dict[str, AgentCore] = {}
        self._budgets: dict[tuple[object, ...], int] = {}

    def last_budget(self, profile: Profile) -> int | None:
        """What `choose` last gave for the same models. The next is nearly always the same."""
        return self._budgets.get(_budget_key(profile))

    async def choose(self, scope: Scope, payer: Payer = OPERATOR) -> tuple[AgentCore, int]:
        """The core and its budget in tokens. Raises `NotSetUp`."""
        core, budget = await self._choose(scope, payer)
        self._budgets[_budget_key(scope.profile)] = budget
        return core, budget

    async def load(self, name: str) -> AgentCore:
        """A core that a profile names. Its factory is called once. Raises `NotSetUp`."""

        def load_once() -> AgentCore:
            if name not in self._of_profiles:
                self._of_profiles[name] = _load(name, "A profile’s `agent`")
            return self._of_profiles[name]

        try:
            return self._of_profiles.get(name) or await run_loader(load_once)
        except SettingsError as error:
            raise NotSetUp(str(error)) from None

    async def _choose(self, scope: Scope, payer: Payer) -> tuple[AgentCore, int]:
        settings = self._settings
        model = scope.profile.model or settings.model
        agent, own = scope.profile.agent, self._own
        if agent and agent.url:
            return OutsideAgent(), settings.context_tokens
        if agent and agent.core:
            own = await self.load(agent.core)
        if own:
            await load_price_list()
            return own, settings.model_tokens.get(model or "", settings.context_tokens)
        if model is None and scope.conversation.space.traits.is_demo:
            return Mirror(), settings.context_tokens
        budget = await self.models.budget(scope.profile, payer)
        return ModelCore(self.models, payer, budget), budget


def _budget_key(profile: Profile) -> tuple[object, ...]:
    return profile.model, profile.fallback_model, profile.agent


def _load(name: str, named_by: str) -> AgentCore:
    try:
        factory = pkgutil.resolve_name(name)
        core: AgentCore = factory() if callable(factory) else factory
    except Exception as error:  # It is the operator's code, and may raise anything.
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise SettingsError(
            f"{named_by}: {name} cannot be loaded ({cause}). "
            "Write module:factory, where the factory takes no arguments."
        ) from None
    if not callable(getattr(core, "answer", None)):
        raise SettingsError(f"{named_by}: {name} gives nothing with an `answer` method")
    return core
