"""What an agent core is handed, and what it gives back. docs/how-to/agent-core.md is its manual."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Protocol

from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.services.prompt.entries import Entry, as_json
from bulkhead.gateway.services.prompt.tool import Tool as Tool
from bulkhead.routing.scope import Scope


class TooManySteps(NoAnswer):
    """The model was still calling tools when the turn's steps ran out."""


class Filtered(NoAnswer):
    """The provider's content filter stopped the answer."""


class PromptTooLong(NoAnswer):
    """The model's window is smaller than was thought."""

    def __init__(self, budget: int) -> None:
        super().__init__("the prompt does not fit the model's window")
        self.budget = budget
        """With which to build the prompt again."""


class AwaitsApproval(BaseException):
    """A call needs a person's approval. The turn ends here, and runs again once they decide."""


def tools_as_text(tools: Sequence[Tool]) -> str:
    """To measure them by."""
    return as_json([[tool.name, tool.description, tool.parameters] for tool in tools])


class Turn(Protocol):
    """One message to answer. Whatever it can reach belongs to the turn's scope."""

    @property
    def id(self) -> str:
        """The same when the turn is run again."""

    @property
    def context_id(self) -> str:
        """Opaque. Only turns that may know of each other share one."""

    @property
    def text(self) -> str:
        """The message as its speaker wrote it."""

    @property
    def instructions(self) -> str:
        """The system prompt, with the profile's persona."""

    @property
    def entries(self) -> Sequence[Entry]:
        """The rest of the prompt, within its budget. The last `user` entry is this message."""

    @property
    def tools(self) -> Sequence[Tool]: ...

    def show(self, text: str) -> None:
        """Offer the whole answer so far. People see it if the rest is slow to come."""

    def step(self, text: str) -> None:
        """Say what is being done. Staff see it if the turn is long."""

    async def new_messages(self) -> Sequence[str]:
        """What the speaker has added meanwhile. Your answer then answers these too."""

    async def attach(self, name: str, content: bytes) -> bool:
        """Have a file follow the answer. False if it is too large, or cannot be sent here."""

    async def reserve(self, model: str, input_tokens: int, output_tokens: int) -> None:
        """Before a model call, the most that it may use. Ends the turn if a cap has no room."""

    async def use_tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        """A denied tool, a bad argument or a failure gives a result that says so."""

    async def effect(self, name: str, action: Callable[[], Awaitable[str]]) -> str:
        """Do something outside at most once, even if the turn is run again after a crash."""

    def record_model_call(
        self, model: str, outcome: str, input_tokens: int = 0, output_tokens: int = 0
    ) -> None:
        """Add a step to the run's trace, and charge for it."""


class AgentCore(Protocol):
    async def answer(self, scope: Scope, turn: Turn) -> str:
        """The answer, in Markdown. It is cancelled if the turn is stopped."""
