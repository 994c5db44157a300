"""Puts a message's files into its entry: the start of each text, and each image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.services.prompt.entries import IMAGE_TOKENS, Entry, Image, entry_of, start_of
from bulkhead.gateway.services.prompt.parts import Speakers

NO_TEXT = "it is kept as it came, but has no text to show"
_WRAPPING_TOKENS = 40


@dataclass(frozen=True, slots=True)
class Attached:
    file: str
    text: str = ""
    characters: int = 0
    """Of the whole file, of which `text` is the start."""
    image: Image | None = None


def entry_with(
    line: Line, attached: Sequence[Attached], allowance: int, speakers: Speakers | None = None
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
            shown[each.file] = {"problem": "there was no room for it in the prompt"}
    texts = [each for each in attached if not each.image]
    for each in texts:
        text = start_of(each.text, allowance // len(texts))
        shown[each.file] = {"text": text} if each.characters else {"problem": NO_TEXT}
        if len(text) < each.characters:
            shown[each.file]["cut"] = f"at offset {len(text)} of {each.characters}"
    listed = [each | shown.get(each.get("file"), {}) for each in line.details["attachments"]]
    entry = entry_of(replace(line, details=line.details | {"attachments": listed}), speakers)
    return replace(entry, images=tuple(images))
