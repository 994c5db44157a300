"""What the page may ask for. Each request is made as one of the demo's people."""

from abc import abstractmethod
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

from bulkhead.adapters.sandbox.sample_spreadsheet import SPREADSHEET
from bulkhead.adapters.sandbox.visitor import Mistake, Visitor
from bulkhead.routing.ids import ChannelId, MessageId, ThreadId, UserId

MAX_TEXT = 40_000
"""As on Slack."""


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    person: UserId

    @abstractmethod
    async def carry_out(self, visitor: Visitor) -> list[str] | None: ...


class Send(Request):
    channel: ChannelId
    thread: ThreadId | None = None
    text: Annotated[str, StringConstraints(strip_whitespace=True)]
    with_spreadsheet: bool = False

    async def carry_out(self, visitor: Visitor) -> None:
        if not 0 < len(self.text) <= MAX_TEXT:
            raise Mistake(f"A message takes from 1 to {MAX_TEXT:,} characters.")
        file = SPREADSHEET if self.with_spreadsheet else None
        await visitor.type(visitor.address(self.channel, self.thread), self.text, file)


class Complete(Request):
    channel: ChannelId
    thread: ThreadId | None = None
    verb: str
    option: str
    typed: str

    async def carry_out(self, visitor: Visitor) -> list[str]:
        at = visitor.address(self.channel, self.thread)
        return await visitor.complete(at, self.verb, self.option, self.typed)


class Press(Request):
    entry: MessageId
    button: int

    async def carry_out(self, visitor: Visitor) -> None:
        await visitor.press(self.entry, self.button)


class Submit(Request):
    entry: MessageId
    values: dict[str, str]

    async def carry_out(self, visitor: Visitor) -> None:
        await visitor.submit(self.entry, self.values)


class Dismiss(Request):
    entry: MessageId

    async def carry_out(self, visitor: Visitor) -> None:
        visitor.dismiss(self.entry)


class Rate(Request):
    entry: MessageId
    good: bool

    async def carry_out(self, visitor: Visitor) -> None:
        await visitor.rate(self.entry, is_good=self.good)


class Reset(Request):
    step: int

    async def carry_out(self, visitor: Visitor) -> None:
        await visitor.reset_for(self.step)


BY_NAME: dict[str, type[Request]] = {
    "send": Send,
    "complete": Complete,
    "press": Press,
    "submit": Submit,
    "dismiss": Dismiss,
    "rate": Rate,
    "reset": Reset,
}
