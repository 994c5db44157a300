"""Puts a message's files into its entry: the start of each text, and each image."""

from dataclasses import dataclass, replace

from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.files.queries import File, Files
from bulkhead.gateway.services.prompt.entries import IMAGE_TOKENS, Entry, Image, entry_of, start_of
from bulkhead.gateway.services.prompt.labels import Speakers
from bulkhead.routing.scope import Scope

_WRAPPING_TOKENS = 40


@dataclass(frozen=True, slots=True)
class Attached:
    file: File
    text: str = ""
    image: Image | None = None


def read_attached(store: CompartmentStore, scope: Scope, line: Line, length: int) -> list[Attached]:
    """Those that are still kept, with up to `length` characters of each."""
    attached = []
    for each in line.details.get("attachments", ()):
        file = Files(store).get(scope.inside, each["file"]) if "file" in each else None
        if file and file.is_image:
            image = Image(file.media_type, Files(store).content(file.id) or b"")
            attached.append(Attached(file, image=image))
        elif file:
            attached.append(Attached(file, Files(store).text(file, 0, length)))
    return attached


def entry_with(
    line: Line, attached: list[Attached], allowance: int, speakers: Speakers | None = None
) -> Entry:
    """`allowance` is the tokens that the files may add."""
    allowance -= len(attached) * _WRAPPING_TOKENS
    images: list[Image] = []
    shown: dict[str, dict[str, object]] = {}
    for each in attached:
        if each.image and allowance >= IMAGE_TOKENS:
            images.append(each.image)
            allowance -= IMAGE_TOKENS
        elif each.image:
            shown[each.file.id] = {"problem": "there was no room for it in the prompt"}
    texts = [each for each in attached if not each.image]
    for each in texts:
        text = start_of(each.text, allowance // len(texts))
        shown[each.file.id] = {"text": text}
        if len(text) < each.file.characters:
            shown[each.file.id]["cut"] = f"at offset {len(text)} of {each.file.characters}"
    listed = [each | shown.get(each.get("file"), {}) for each in line.details["attachments"]]
    entry = entry_of(replace(line, details=line.details | {"attachments": listed}), speakers)
    return replace(entry, images=tuple(images))
