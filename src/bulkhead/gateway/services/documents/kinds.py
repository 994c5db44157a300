"""Tells what kind of file something is."""

import mimetypes
import re
from pathlib import PurePath

from bulkhead.gateway.services.documents.document import CSV, MARKDOWN, PLAIN

PDF = "application/pdf"
HTML = "text/html"
UNKNOWN = "application/octet-stream"
IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")

_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN = "application/vnd.oasis.opendocument"
_SHEETS = {
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
    ".xls": "application/vnd.ms-excel",
    ".ods": f"{_OPEN}.spreadsheet",
}
_DOCUMENTS = {
    **_SHEETS,
    ".pdf": PDF,
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".doc": "application/msword",
    ".rtf": "application/rtf",
    ".odt": f"{_OPEN}.text",
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".ppt": "application/vnd.ms-powerpoint",
    ".odp": f"{_OPEN}.presentation",
    ".epub": "application/epub+zip",
    ".html": HTML,
    ".htm": HTML,
    ".eml": "message/rfc822",
    ".msg": "application/vnd.ms-outlook",
}
_BY_SUFFIX = {**_DOCUMENTS, ".md": MARKDOWN, ".markdown": MARKDOWN, ".csv": CSV, ".tsv": CSV}
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|table)", re.IGNORECASE)

CONVERTED = frozenset(_DOCUMENTS.values())
SPREADSHEETS = frozenset({*_SHEETS.values(), CSV})


def kind_of(name: str, content: bytes) -> str:
    """Its signature counts for more than its name. `UNKNOWN` may yet prove to be text."""
    named = _named(PurePath(name).suffix.lower())
    # Signatures are short, and a table may well begin with "GIFT".
    if named in (PLAIN, MARKDOWN, CSV):
        return named
    if named in (_DOCUMENTS[".xls"], _DOCUMENTS[".doc"]) and _WEB_PAGE.match(content):
        return HTML  # Many a web application exports so.
    found = signed_as(content)
    return found if found and (found in IMAGES or found in CONVERTED) else named


def has_image_signature(content: bytes) -> bool:
    return signed_as(content) in IMAGES


def signed_as(content: bytes) -> str | None:
    """The media type that its first bytes show."""
    import filetype  # Only files need it.

    found: str | None = filetype.guess_mime(content)
    return found


def _named(suffix: str) -> str:
    guessed = mimetypes.guess_type(f"file{suffix}")[0] or ""
    if guessed in IMAGES:
        return guessed
    return _BY_SUFFIX.get(suffix, PLAIN if guessed.startswith("text/") else UNKNOWN)
