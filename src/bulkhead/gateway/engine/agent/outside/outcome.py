"""What an agent has made so far, gathered from its events."""

import json
from collections.abc import Iterable

from a2a.types import Artifact, Part, StreamResponse, Task, TaskState, TaskStatus
from google.protobuf.json_format import MessageToDict

from bulkhead.adapters.markdown import code_block
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import NoAnswer

# Each event goes over all that came before it, on the loop that every turn shares.
_MOST_ARTIFACTS = 1_000
_KEPT_CHARACTERS = 2 * limits.ANSWER_CHARACTERS
_UNDER_WAY = (
    TaskState.TASK_STATE_UNSPECIFIED,
    TaskState.TASK_STATE_SUBMITTED,
    TaskState.TASK_STATE_WORKING,
)


class Outcome:
    def __init__(self) -> None:
        self.task = ""
        self.state = TaskState.TASK_STATE_UNSPECIFIED
        self._said: list[Part] = []
        """The latest status message, or the reply of an agent that made no task."""
        self._artifacts: dict[str, _Content] = {}

    @property
    def is_under_way(self) -> bool:
        return self.state in _UNDER_WAY

    @property
    def doing(self) -> str:
        return _Content(self._said).text if self.is_under_way else ""

    @property
    def text(self) -> str:
        texts, room = [], _KEPT_CHARACTERS
        for content in self._contents():
            if text := content.text[:room]:
                texts.append(text)
                room -= len(text)
        return "\n\n".join(texts)

    @property
    def files(self) -> list[Part]:
        return [file for content in self._contents(with_status=True) for file in content.files]

    def take(self, event: StreamResponse) -> None:
        match event.WhichOneof("payload"):
            case "message":
                self._said = list(event.message.parts)
                if not self.task:
                    self.state = TaskState.TASK_STATE_COMPLETED
            case "task":
                self.take_task(event.task)
            case "status_update":
                self.task = event.status_update.task_id
                self._take_status(event.status_update.status)
            case "artifact_update":
                self.task = event.artifact_update.task_id
                self._take_artifact(event.artifact_update.artifact, event.artifact_update.append)

    def take_task(self, task: Task) -> None:
        self.task = task.id
        self._take_status(task.status)
        for artifact in task.artifacts:
            self._take_artifact(artifact, appends=False)

    def _take_status(self, status: TaskStatus) -> None:
        self.state, self._said = status.state, list(status.message.parts)

    def _take_artifact(self, artifact: Artifact, appends: bool) -> None:
        if not (appends and artifact.artifact_id in self._artifacts):
            self._artifacts[artifact.artifact_id] = _Content()
        if len(self._artifacts) > _MOST_ARTIFACTS:
            raise NoAnswer("the agent made too many artifacts")
        self._artifacts[artifact.artifact_id].add(artifact.parts, artifact.name)

    def _contents(self, *, with_status: bool = False) -> list["_Content"]:
        """Beside a written result, a last status such as "Done" adds nothing. A question does."""
        contents = list(self._artifacts.values())
        asks = self.state == TaskState.TASK_STATE_INPUT_REQUIRED
        if not self.is_under_way and (with_status or asks or not any(c.text for c in contents)):
            contents.append(_Content(self._said))
        return contents


class _Content:
    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self.text = ""
        self.files: list[Part] = []
        self.add(parts)

    def add(self, parts: Iterable[Part], name: str = "") -> None:
        for part in parts:
            match part.WhichOneof("content"):
                case "text":
                    self.text += part.text
                case "data":
                    data = json.dumps(MessageToDict(part.data), ensure_ascii=False, indent=2)
                    self.text += f"\n\n{code_block(data)}\n\n"
                case "raw" | "url":
                    part.filename = part.filename or name
                    self.files.append(part)
            self.text = self.text[:_KEPT_CHARACTERS]
