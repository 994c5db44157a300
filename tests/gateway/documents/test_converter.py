"""The converter's own program, given requests as the gateway writes them."""

import json
import re
import sys
import zipfile
from dataclasses import replace
from io import BytesIO, TextIOWrapper

import pytest
import xberg

from bulkhead.gateway.services.documents import converter
from bulkhead.gateway.services.documents.kinds import kind_of
from tests import office_samples as office
from tests import samples


@pytest.fixture
def convert(monkeypatch, capsys):
    """It runs in this process and so unconfined: give it only small samples."""

    def convert(files, most_characters=1_000, languages=()):
        sent = b""
        for name, content in files.items():
            request = {"kind": kind_of(name, content), "size": len(content)}
            line = json.dumps(request | {"most_characters": most_characters})
            sent += line.encode() + b"\n" + content
        monkeypatch.setattr(sys, "stdin", TextIOWrapper(BytesIO(sent)))
        monkeypatch.setattr(sys, "argv", ["converter.py", *languages])
        converter.main()
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return convert


def parts_of(document):
    with zipfile.ZipFile(BytesIO(document)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_each_request_gets_one_line_in_its_turn_whatever_became_of_the_last(convert):
    answers = convert(
        {
            "first.pdf": samples.pdf("First"),
            "cut.docx": office.docx("Lost")[:200],
            "locked.pdf": samples.pdf("Hidden", password="sesame"),
            "blank.html": b"<html>\n<body> </body>\n</html>\n",
            "last.pdf": samples.pdf("Last"),
        }
    )

    assert answers == [
        {"title": "", "text": "[Page 1]\nFirst\n\n"},
        {"problem": "it is damaged, or is not what its name says"},
        {"problem": "it needs a password"},
        {"problem": "it has no text in it"},
        {"title": "", "text": "[Page 1]\nLast\n\n"},
    ]


def test_a_long_text_is_cut_one_past_the_limit_so_that_the_excess_shows(convert):
    pages = {f"{size}.html": b"<p>" + b"a" * size + b"</p>" for size in (5, 500)}

    short, long = convert(pages, most_characters=20)

    assert short["text"].strip() == "a" * 5 and long["text"] == "a" * 21


def test_an_office_file_with_a_password_is_not_called_damaged(convert):
    # Word wraps such a file in its older container, with a stream of this name.
    container = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(1_016)
    locked = container + "EncryptedPackage".encode("utf-16-le")

    answers = convert({"locked.docx": locked, "broken.docx": container})

    assert "password" in answers[0]["problem"] and "damaged" in answers[1]["problem"]


def test_one_that_packs_far_too_well_is_refused_for_its_size(convert, monkeypatch):
    document = {"a.docx": office.docx("a" * 100_000)}
    assert "text" in convert(document)[0]
    small = xberg.SecurityLimits(max_archive_size=50_000)
    monkeypatch.setattr(converter, "_CONFIG", replace(converter._CONFIG, security_limits=small))

    assert convert(document) == [{"problem": "it unpacks to more than can safely be read"}]


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Untitled document", ""),
        ("Microsoft Word - draft3.doc", ""),
        ("PowerPoint-Präsentation", ""),
        ("Untitled poems", "Untitled poems"),
        ("Pump\n   manual", "Pump manual"),
    ],
)
def test_a_title_that_a_program_made_up_is_no_title(convert, written, title):
    parts = parts_of(office.docx("Oil it."))
    parts["docProps/core.xml"] = parts["docProps/core.xml"].replace("Pump manual", written)

    assert convert({"a.docx": office.zipped(parts)})[0]["title"] == title


def test_a_pages_title_is_kept_apart_from_its_text_and_a_mails_is_its_subject(convert):
    titled = b'<html><head><TITLE lang="en">Nuts &amp; bolts</TITLE></head><p>Oil it.</p></html>'

    page, untitled, mail = convert(
        {"a.html": titled, "b.html": b"<p>Oil it.</p>", "c.eml": office.eml()}
    )

    assert (page["title"], page["text"].strip()) == ("Nuts & bolts", "Oil it.")
    assert (untitled["title"], mail["title"]) == ("", "Pump manual")


def test_slides_and_sheets_are_marked_and_an_empty_sheet_is_left_out(convert):
    files = {"a.pptx": office.pptx(), "a.odp": office.odp()}
    files |= {"full.xlsx": office.xlsx(), "half.xlsx": office.xlsx("<row/>")}

    marks = [re.findall(r"^\[(.+)\]$", each["text"], re.MULTILINE) for each in convert(files)]

    slides = ["Slide 1", "Slide 2"]
    assert marks == [slides, slides, ["Sheet Notes", "Sheet Prices"], ["Sheet Notes"]]


def test_only_scanned_pages_go_to_ocr_and_its_failure_is_named(convert, monkeypatch):
    extract, asked = xberg.extract, []

    async def failing_at_ocr(source, config):
        if config.disable_ocr:
            return await extract(source, config)
        asked.append((config.force_ocr_pages, config.ocr.language))
        raise RuntimeError("Tesseract did not start")

    monkeypatch.setattr(xberg, "extract", failing_at_ocr)
    typed = samples.pdf("Cover")
    files = {"typed.pdf": typed, "scan.pdf": samples.scan(), "mixed.pdf": samples.scan(typed)}

    read, *scans = convert(files, languages=["/data/eng.traineddata", "/data/deu.traineddata"])

    assert "Cover" in read["text"]
    assert asked == [([1], ["eng", "deu"]), ([2], ["eng", "deu"])]
    assert scans == [{"problem": "it is a scan that OCR could not read"}] * 2
    assert "OCR, which is not installed" in convert(files)[1]["problem"] and len(asked) == 2
