"""Runs the built-in core with no gateway around it."""

from types import SimpleNamespace

from bulkhead.api import Entry, Tool
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent.model_core import ModelCore
from bulkhead.gateway.engine.agent.models import Models
from bulkhead.gateway.engine.agent.request import OPERATOR


class Recorder:
    """A turn that notes what its core does."""

    instructions = "Be brief."
    tools = (Tool("look", "Looks.", {"type": "object", "properties": {}}),)

    def __init__(self):
        self.entries = [Entry("user", "hello")]
        self.shown, self.calls, self.used = [], [], []

    def show(self, text):
        self.shown.append(text)

    def record_model_call(self, model, outcome, *tokens):
        self.calls.append((model.partition(":")[2], outcome == "ok", *tokens))

    async def new_messages(self):
        return []

    async def use_tool(self, name, arguments):
        self.used.append((name, arguments))
        return "seen"


def profile(model="openai-chat:main", fallback=None):
    return SimpleNamespace(name="support", model=model, fallback_model=fallback)


async def answer(turn, chosen=None, payer=OPERATOR, models=None, **settings):
    core = ModelCore(models or Models(Settings(**settings)), payer, budget=32_000)
    return await core.answer(SimpleNamespace(profile=chosen or profile()), turn)
