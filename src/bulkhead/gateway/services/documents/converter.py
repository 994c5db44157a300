"""A program that turns documents into Markdown. Its arguments are the languages' files for OCR.

A crafted document can take any time and memory to read, so this runs apart, and confined. For each
one it reads a line of JSON and the bytes, and writes a line of JSON: a `title` and a `text`, or a
`problem`.
"""

import asyncio
import html
import json
import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import xberg

_UNPACKED_BYTES = 200_000_000
_STAMP_CHARACTERS = 100
"""A scanned page with fewer has only a number or a stamp as its text."""
_CONFIG = xberg.ExtractionConfig(
    use_cache=False,
    disable_ocr=True,
    enable_quality_processing=False,
    output_format="markdown",
    escape_markdown=False,
    pages=xberg.PageConfig(extract_pages=True),
    content_filter=xberg.ContentFilterConfig(include_footnotes=True),
    html_options=xberg.ConversionOptions(
        extract_metadata=False,
        compact_tables=True,
        inline_data_media="alt_text_only",
        preprocessing=xberg.PreprocessingOptions(remove_forms=False),  # Some hold the whole page.
    ),
    concurrency=xberg.ConcurrencyConfig(max_threads=2),
    # An honest table can pack very well, so only the unpacked size tells a bomb.
    security_limits=xberg.SecurityLimits(
        max_archive_size=_UNPACKED_BYTES, max_compression_ratio=10_000, max_table_cells=5_000_000
    ),
)

_DAMAGED = "it is damaged, or is not what its name says"
_LOCKED = "it needs a password"
_TOO_LARGE = "it unpacks to more than can safely be read"
_SCAN = "it has no text in it. If it is a scan, that takes OCR, which is not installed here"
_UNREAD_PAGE = "(This page is a scan, and was not read.)"

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_LOCKED_OFFICE_STREAM = "EncryptedPackage".encode("utf-16-le")
_HTML_TITLE = re.compile(rb"<title[^<>]*>([^<]*)", re.IGNORECASE)
_PLACEHOLDER_TITLE = re.compile(
    r"\(anonymous\)|untitled( document)?|word document|powerpoint.pr.sentation|microsoft \w+ - .*",
    re.IGNORECASE,
)
"""What programs write where the author gave none."""
_SLIDE_BREAK = re.compile(r"^-----$", re.MULTILINE)


class Refused(Exception):
    pass


async def _convert(content: bytes, kind: str, languages: list[Path]) -> dict[str, str]:
    if content.startswith(_OLE_SIGNATURE) and _LOCKED_OFFICE_STREAM in content:
        raise Refused(_LOCKED)
    document = await _extract(content, kind, _CONFIG)
    if kind == "application/pdf":
        text = await _pdf_text(content, document, languages)
    else:
        text = _text(document)
    if not text.strip():
        raise Refused("it has no text in it")
    return {"title": " ".join(_title(content, document).split()), "text": text}


async def _extract(
    content: bytes, kind: str, config: xberg.ExtractionConfig
) -> xberg.ExtractedDocument:
    source = xberg.ExtractInput(kind="bytes", bytes=content, mime_type=kind)
    try:
        return (await xberg.extract(source, config)).results[0]
    except Exception as error:  # They come as one class, and only their words differ.
        if re.search("password|encrypted|DRM", str(error)):
            raise Refused(_LOCKED) from None
        if re.search("security|bomb|exceeds", str(error), re.IGNORECASE):
            raise Refused(_TOO_LARGE) from None
        raise Refused(_DAMAGED) from None


def _title(content: bytes, document: xberg.ExtractedDocument) -> str:
    if document.mime_type == "text/html":  # Asked for it, the library also puts it in the text.
        found = _HTML_TITLE.search(content)
        return html.unescape(found[1].decode(errors="replace")) if found else ""
    if document.mime_type in ("message/rfc822", "application/vnd.ms-outlook"):
        return document.metadata.subject or ""
    title = document.metadata.title or ""
    return "" if _PLACEHOLDER_TITLE.fullmatch(title) else title


def _text(document: xberg.ExtractedDocument) -> str:
    """A word processor's pages depend on who shows them, so those are not numbered."""
    pages = document.pages or []
    if any(page.sheet_name for page in pages):
        return _marked("Sheet", {page.sheet_name: page.content for page in pages if page.tables})
    if document.mime_type.endswith("opendocument.presentation"):
        return _marked("Slide", dict(enumerate(_SLIDE_BREAK.split(document.content))))
    if pages and re.search("presentation|powerpoint", document.mime_type):
        slides = {page.page_number: _with_notes(page.content, page.speaker_notes) for page in pages}
        return _marked("Slide", slides)
    return document.content


def _with_notes(slide: str, notes: str | None) -> str:
    return f"{slide.strip()}\n\nSpeaker’s notes: {notes}" if notes else slide


async def _pdf_text(
    content: bytes, document: xberg.ExtractedDocument, languages: list[Path]
) -> str:
    pages = {page.page_number: page.content.strip() for page in document.pages or []}
    if not pages:
        raise Refused(_DAMAGED)
    details = document.metadata.format and document.metadata.format.pdf
    scans = (details and details.scanned_pages) or []
    # A scanner may have left a text of its own, which is as good as ours.
    unread = [number for number in scans if len(pages[number]) < _STAMP_CHARACTERS]
    if not any(pages.values()):
        if not languages:
            raise Refused(_SCAN)
        unread = list(pages)
    if unread and languages:
        pages |= await _recognised(content, unread, languages)
    else:
        pages |= {number: f"{pages[number]}\n{_UNREAD_PAGE}" for number in unread}
    return _marked("Page", pages)


async def _recognised(content: bytes, numbers: list[int], languages: list[Path]) -> dict[int, str]:
    ocr = xberg.OcrConfig(
        language=[file.stem for file in languages], tessdata_path=str(languages[0].parent)
    )
    config = replace(_CONFIG, disable_ocr=False, ocr=ocr, force_ocr_pages=numbers)
    try:
        document = await _extract(content, "application/pdf", config)
    except Refused:
        raise Refused("it is a scan that OCR could not read") from None
    pages = document.pages or []
    return {page.page_number: page.content for page in pages if page.page_number in numbers}


def _marked(unit: str, parts: Mapping[Any, str]) -> str:
    """With the lines by which `passages` knows pages, slides and sheets."""
    return "".join(
        f"[{unit} {name}]\n{text.strip()}\n\n" for name, text in parts.items() if text.strip()
    )


def main() -> None:
    languages = [Path(each) for each in sys.argv[1:]]
    with asyncio.Runner() as runner:
        while line := sys.stdin.buffer.readline():
            request = json.loads(line)
            content = sys.stdin.buffer.read(request["size"])
            try:
                answer = runner.run(_convert(content, request["kind"], languages))
                # One more than is wanted shows that there were too many.
                answer["text"] = answer["text"][: request["most_characters"] + 1]
            except Refused as problem:
                answer = {"problem": str(problem)}
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
