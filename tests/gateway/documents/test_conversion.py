import pytest

from bulkhead.gateway.services.documents import conversion, ocr
from bulkhead.gateway.services.documents.document import Unreadable
from bulkhead.gateway.services.documents.passages import cut
from bulkhead.gateway.services.documents.reading import Reader, read_document
from tests import office_samples as office
from tests import samples

SENTENCE = "Oil the Größe 2 pump."
TABLE = "| Part | Price |\n| --- | --- |\n| Bolt | 3 |"


@pytest.fixture
async def reader():
    async with Reader() as reader:
        yield reader


async def test_each_kind_keeps_its_title_and_its_structure(reader):
    prose = f"# Care\n\n{SENTENCE}\n\n{TABLE}"
    in_latin = office.HTML.replace("<head>", '<head><meta charset="latin1">').encode("latin-1")
    in_a_form = office.HTML.replace("<body>", "<body><form>").encode()
    for name, content, ending, headings, page, sheet in [
        ("a.docx", office.docx(SENTENCE), prose, ("Care",), None, None),
        ("a.odt", office.odt(), prose, ("Care",), None, None),
        ("a.epub", office.epub(), prose, ("Care",), None, None),
        ("a.html", in_latin, prose, ("Care",), None, None),
        ("form.html", in_a_form, prose, ("Care",), None, None),
        ("export.xls", office.HTML.encode("utf-8-sig"), prose, ("Care",), None, None),
        ("a.xlsx", office.xlsx(), TABLE, (), None, "Prices"),
        ("a.ods", office.ods(), TABLE, (), None, "Prices"),
        ("a.pptx", office.pptx(), SENTENCE, ("Care",), 2, None),
        ("a.odp", office.odp(), SENTENCE, (), 2, None),
        ("a.eml", office.eml(), SENTENCE, (), None, None),
    ]:
        document = await reader.read(name, content)
        *_, last = cut(document.text, document.media_type)

        assert (document.title, document.content) == ("Pump manual", content), name
        assert last.text.endswith(ending) and "tracker" not in document.text, name
        assert (last.headings, last.page, last.sheet) == (headings, page, sheet), name


async def test_a_date_in_a_sheet_is_not_given_as_a_number(reader):
    sheet = office.xlsx('<row><c s="1"><v>45000</v></c><c><v>0.1</v></c></row>')

    assert "| 2023-03-15 | 0.1 |" in (await reader.read("a.xlsx", sheet)).text


async def test_a_bad_document_is_named_with_its_cause_and_the_batch_goes_on(reader):
    locked = '<manifest:file-entry manifest:full-path="content.xml"><manifest:encryption-data/>'
    for name, content, cause in [
        ("a.docx", office.docx(SENTENCE)[:200], "damaged"),
        ("a.docx", office.zipped({"a.txt": "words"}), "damaged"),
        ("a.pdf", samples.pdf("Hello")[:200], "damaged"),
        ("a.pdf", samples.pdf("Hello", password="sesame"), "password"),
        ("a.odt", office.odt(f"{locked}</manifest:file-entry>"), "password"),
        ("a.html", b"<html><body></body></html>", "no text"),
        ("a.docx", office.docx(*["word " * 100] * 4_001), "2,000,000 characters"),
        ("a.docx", office.docx("a" * 110_000_000), "unpacks to more"),
    ]:
        with pytest.raises(Unreadable, match=cause):
            await reader.read(name, content)

    assert SENTENCE in (await reader.read("a.odt", office.odt())).text


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("_SECONDS", 0.05, "more than 0.05 seconds"), ("_MEMORY_BYTES", 50_000_000, "memory")],
)
async def test_the_next_document_is_read_after_one_that_met_a_limit(reader, limit, value, cause):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Unreadable, match=cause):
        patch.setattr(conversion, limit, value)
        await reader.read("a.pdf", samples.pdf("First"))

    assert (await reader.read("b.pdf", samples.pdf("Second"))).text == "[Page 1]\nSecond\n\n"


async def test_without_ocr_a_scan_is_never_passed_over_in_silence(reader, monkeypatch):
    monkeypatch.setattr(ocr, "installed_languages", list)

    with pytest.raises(Unreadable, match="OCR, which is not installed"):
        await reader.read("a.pdf", samples.scan())
    mixed = await reader.read("b.pdf", samples.scan(samples.pdf("Cover")))

    assert mixed.text == "[Page 1]\nCover\n\n[Page 2]\n(This page is a scan, and was not read.)\n\n"


@pytest.mark.skipif(not ocr.installed_languages(), reason="Tesseract's data is not installed")
async def test_a_scanned_page_is_read_by_ocr():
    document = await read_document("a.pdf", samples.scan(samples.pdf("Cover")))

    assert document.text == "[Page 1]\nCover\n\n[Page 2]\nTHE LEFT HEEL\n\n"
