import pytest

from bulkhead.gateway.services.documents.document import Unreadable
from bulkhead.gateway.services.documents.reading import read_document
from tests import samples
from tests.office_samples import zipped

TABLE = "GIFT,Größe,Preis\nKäse aus Österreich,groß,3 €\nBrötchen für die Gäste,klein,1 €\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_table_reads_the_same_however_it_was_saved(encoding):
    document = await read_document("Preise.CSV", TABLE.replace("\n", "\r\n").encode(encoding))

    assert document.text == TABLE


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8", "ok ✅\n"),
        ("utf-8", "\x1b[31mERROR\x1b[0m failed\n"),
        ("utf-8-sig", "ok ✅\n"),
        ("utf-16", "€"),
        ("utf-16-be", "\ufeff€"),
    ],
)
async def test_a_short_text_is_read_exactly(encoding, text):
    document = await read_document("a.csv", text.encode(encoding))

    assert document.text == text.removeprefix("\ufeff")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "item,price\nlamp,£40\n"),
        ("utf-16-le", "name,city\nAnn,York\n"),
        ("utf-32", "name\n"),
        ("utf-16-le", "name,city\nJosé,Málaga\n"),
        ("cp1252", "Name;Betrag\nMüller;12,50 €\nSchäfer;3,00 €\n"),
        ("cp1252", "nome,cidade\nJoão,São Paulo\n"),
        ("cp1252", "sku,temp\nA1,20°C\n"),
        ("cp1251", "Имя;Сумма\nИван;100\n"),
        ("cp932", "品番,備考\n①,㈱髙橋\n"),
        ("gbk", "姓名,金额\n张三,100\n李四,200\n"),
    ],
)
async def test_an_encoding_that_the_file_does_not_name_is_never_guessed(encoding, text):
    with pytest.raises(Unreadable, match="save it as UTF-8"):
        await read_document("a.csv", text.encode(encoding))


async def test_what_a_file_is_counts_for_more_than_its_name():
    assert (await read_document("scan", samples.pdf("Hello"))).text == "[Page 1]\nHello\n\n"
    assert (await read_document("photo.jpg", samples.png())).media_type == "image/png"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \r\n", "empty"),
        ("a.log", "£40".encode("cp1252"), "not UTF-8 text"),
        ("a.html", "<p>£40".encode("cp1252"), "not UTF-8 text"),
        ("a.txt", bytes(range(256)) * 4, "not UTF-8 text"),
        ("a.txt", b"word " * 400_001, "2,000,000 characters"),
        ("a.png", b"<html>", "damaged"),
        ("a.png", samples.png() + bytes(4_000_000), "3.75 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_file_that_cannot_be_read_names_the_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        await read_document(name, content)


async def test_an_unknown_kind_is_kept_without_text():
    archive = await read_document("in/a.zip", content := zipped({"a.txt": "words"}))

    assert (archive.content, archive.text, archive.title) == (content, "", "a.zip")
    assert (await read_document("NOTES", b"BMI of 20")).text == "BMI of 20"
