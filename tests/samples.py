"""Small files of the kinds that people attach."""

import struct
import zlib
from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject, NumberObject


def _named(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def pdf(text, password=None):
    writer, content, written = PdfWriter(), DecodedStreamObject(), BytesIO()
    page = writer.add_blank_page(300, 300)
    font = _named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = _named(Font=_named(F1=font))
    content.set_data(f"BT /F1 12 Tf 20 200 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(written)
    return written.getvalue()


def png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    one_grey_pixel = struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0)
    chunks = [(b"IHDR", one_grey_pixel), (b"IDAT", zlib.compress(b"\0\x80")), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in chunks)


_DOTS = {
    "H": "10001 10001 10001 11111 10001 10001 10001",
    "E": "11111 10000 10000 11110 10000 10000 11111",
    "L": "10000 10000 10000 10000 10000 10000 11111",
    "T": "11111 00100 00100 00100 00100 00100 00100",
    "F": "11111 10000 10000 11110 10000 10000 10000",
    " ": "00 00 00 00 00 00 00",
}


def scan(*before):
    """A PDF whose last page is a picture of "THE LEFT HEEL", after the PDFs of `before`."""
    lines = zip(*(_DOTS[letter].split() for letter in "THE LEFT HEEL"), strict=True)
    rows = [("0" * 20 + "00".join(line)).ljust(120, "0") for line in lines]
    rows = ["0" * 120] * 20 + rows + ["0" * 120] * 93
    pixels = b"".join(
        bytes(255 * (dot == "0") for dot in row for _ in range(4)) * 4 for row in rows
    )
    writer, written = PdfWriter(), BytesIO()
    for each in before:
        writer.append(BytesIO(each))
    picture, content = DecodedStreamObject(), DecodedStreamObject()
    picture.set_data(pixels)
    picture.update(_named(Subtype=NameObject("/Image"), ColorSpace=NameObject("/DeviceGray")))
    picture.update(_named(Width=NumberObject(480), Height=NumberObject(480)))
    picture.update(_named(BitsPerComponent=NumberObject(8)))
    content.set_data(b"200 0 0 200 0 0 cm /Scan Do")
    page = writer.add_blank_page(200, 200)
    page[NameObject("/Resources")] = _named(XObject=_named(Scan=writer._add_object(picture)))
    page.replace_contents(content)
    writer.write(written)
    return written.getvalue()
