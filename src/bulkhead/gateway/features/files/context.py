"""Files in a prompt: this message's or, if it has none, the images of a recent one."""

from bulkhead.gateway.contracts.context import ContextSource, Placement, Proposed, Reading
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.tables.handling import No
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.services.prompt.attachments import Attached
from bulkhead.gateway.services.prompt.entries import Image

_LINES_AFTER_AN_IMAGE = 6
"""For so long, a follow-up question is shown the image again."""


def _read(reading: Reading) -> Proposed:
    if attached := _attached_to(reading, reading.message, reading.budget * 3):
        return Proposed(attached={reading.message.id: attached})
    spoken = [line for line in reading.earlier if line.kind is not Kind.TOOL]
    for line in reversed(spoken[-_LINES_AFTER_AN_IMAGE:]):
        if images := [each for each in _attached_to(reading, line, 0) if each.image]:
            return Proposed(attached={line.id: images})
    return Proposed()


def _attached_to(reading: Reading, line: Line, length: int) -> list[Attached]:
    """Those that are still kept, with up to `length` characters of each."""
    files, attached = Files(reading.store), []
    for each in line.details.get("attachments", ()):
        file = files.get(reading.scope.inside, each["file"]) if "file" in each else None
        if file and file.is_image:
            image = Image(file.media_type, files.content(file.id) or b"")
            attached.append(Attached(file.id, image=image))
        elif file:
            attached.append(Attached(file.id, files.text(file, 0, length), file.characters))
    return attached


SOURCE = ContextSource(
    read=_read,
    placement=Placement.IN_MESSAGE,
    share=0.5,
    peoples_rows=No("a file comes with its message, which erasure follows"),
)
