"""Finds Tesseract's language data. The conversion library has the rest of OCR built in."""

import sys
from pathlib import Path

_PREFIXES = (sys.prefix, "/usr", "/usr/local", "/opt/homebrew")
_FOLDERS = ("share/tessdata", "share/tesseract/tessdata", "share/tesseract-ocr/*/tessdata")
_NOT_LANGUAGES = ("osd", "equ", "snum")


def installed_languages() -> list[Path]:
    """The files of the first folder that has any."""
    for prefix in _PREFIXES:
        for folder in _FOLDERS:
            files = sorted(Path(prefix).glob(f"{folder}/*.traineddata"))
            if languages := [file for file in files if file.stem not in _NOT_LANGUAGES]:
                return [file for file in languages if file.parent == languages[-1].parent]
    return []
