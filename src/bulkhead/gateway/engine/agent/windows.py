"""How many tokens each model can take, and how many of them a prompt may have."""

from cachetools import TTLCache

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent.model import Model

_PROMPTS_SHARE = 0.6
"""The rest of a model's window is for tool results and the answer."""
_SMALLEST_GUESS = 4_096
_SHORTEST_ANSWER = 256
_MODELS_KEPT = 1_024
_STATED_SECONDS = 24 * 3_600
_UNSURE_SECONDS = 600
"""Ollama's may be changed with no error to show it, and a guess rests on one odd prompt."""


class Windows:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stated: TTLCache[str, int] = TTLCache(_MODELS_KEPT, _STATED_SECONDS)
        self._unsure: TTLCache[str, int] = TTLCache(_MODELS_KEPT, _UNSURE_SECONDS)

    async def budget(self, model: Model) -> int:
        if model.truncates and model.name not in self._unsure:
            self._unsure[model.name] = await model.ask_for_window()
        learned, chosen = self._learned(model), self._settings.model_tokens.get(model.name)
        if chosen and (learned is None or chosen < learned):
            return chosen
        ceiling, window = chosen or self._settings.context_tokens, learned or model.listed_window
        return min(ceiling, int(window * _PROMPTS_SHARE)) if window else ceiling

    def longest_answer(self, model: Model, prompt_tokens: int) -> int:
        """Some servers refuse a request whose prompt and longest answer do not fit together."""
        most, window = self._settings.answer_tokens, self._learned(model) or model.listed_window
        return min(most, max(window - prompt_tokens, _SHORTEST_ANSWER)) if window else most

    def learn(self, model: Model, refused_tokens: int, stated: int | None) -> int:
        """Remember what an overflow shows. Returns the budget with which to try again."""
        if stated and stated != self._stated.get(model.name):
            self._stated[model.name] = stated
            return int(stated * _PROMPTS_SHARE)
        # With the window known, it was this text that took more tokens than we reckoned.
        if not stated:
            self._unsure[model.name] = max(refused_tokens, _SMALLEST_GUESS)
        return int(refused_tokens * _PROMPTS_SHARE)

    def _learned(self, model: Model) -> int | None:
        known = [self._stated.get(model.name), self._unsure.get(model.name)]
        return min(filter(None, known), default=None)
