"""Small office documents, each with a heading or a sheet, and most with a title and a table."""

import zipfile
from email.message import EmailMessage
from io import BytesIO

_OOXML = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_OOXML}/officeDocument/2006/relationships"
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
ROWS = (("Part", "Price"), ("Bolt", "3"))
HTML = (
    "<html><head><title>Pump manual</title><script>tracker()</script></head><body>"
    "<h1>Care</h1><p>Oil the Größe 2 pump.</p><table><tr><th>Part</th><th>Price</th></tr>"
    "<tr><td>Bolt</td><td>3</td></tr></table></body></html>"
)


def zipped(parts):
    with zipfile.ZipFile(written := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return written.getvalue()


def _table(row, cell, rows=ROWS):
    return "".join(row.format("".join(map(cell.format, cells))) for cells in rows)


def _relations(kind, *targets):
    entries = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for n, target in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{entries}</Relationships>'


def _ooxml(parts):
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types"/>',
            "_rels/.rels": _relations("officeDocument", next(iter(parts))),
            **parts,
            "docProps/core.xml": f"<cp:coreProperties {_DC} "
            f'xmlns:cp="{_OOXML}/package/2006/metadata/core-properties">'
            "<dc:title>Pump manual</dc:title></cp:coreProperties>",
        }
    )


def docx(*paragraphs):
    space, run = f'xmlns:w="{_OOXML}/wordprocessingml/2006/main"', "<w:r><w:t>{}</w:t></w:r>"
    body = f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{run.format("Care")}</w:p>'
    body += "".join(f"<w:p>{run.format(text)}</w:p>" for text in paragraphs)
    body += f"<w:tbl>{_table('<w:tr>{}</w:tr>', f'<w:tc><w:p>{run}</w:p></w:tc>')}</w:tbl>"
    style = '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'
    return _ooxml(
        {
            "word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {space}>{style}</w:styles>",
        }
    )


def xlsx(rows=None):
    """Of two sheets. `rows` is the second one's XML. Style 1 is a date."""
    space = f'xmlns="{_OOXML}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
    cell = '<c t="inlineStr"><is><t>{}</t></is></c>'
    sheet = f"<worksheet {space}><sheetData>{{}}</sheetData></worksheet>"
    return _ooxml(
        {
            "xl/workbook.xml": f'<workbook {space}><sheets><sheet name="Notes" sheetId="1" '
            'r:id="rId1"/><sheet name="Prices" sheetId="2" r:id="rId2"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": _relations(
                "worksheet", "worksheets/sheet1.xml", "worksheets/sheet2.xml"
            ),
            "xl/styles.xml": f'<styleSheet {space}><cellXfs><xf numFmtId="0"/>'
            '<xf numFmtId="14"/></cellXfs></styleSheet>',
            "xl/worksheets/sheet1.xml": sheet.format(f"<row>{cell.format('Draft')}</row>"),
            "xl/worksheets/sheet2.xml": sheet.format(rows or _table("<row>{}</row>", cell)),
        }
    )


def pptx():
    space = (
        f'xmlns:p="{_OOXML}/presentationml/2006/main" xmlns:a="{_OOXML}/drawingml/2006/main" '
        f'xmlns:r="{_RELATIONS}"'
    )
    shape = (
        '<p:sp><p:nvSpPr><p:nvPr><p:ph type="{}"/></p:nvPr></p:nvSpPr>'
        "<p:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></p:txBody></p:sp>"
    )
    slide = f"<p:sld {space}><p:cSld><p:spTree>{{}}</p:spTree></p:cSld></p:sld>"
    return _ooxml(
        {
            "ppt/presentation.xml": f'<p:presentation {space}><p:sldIdLst><p:sldId id="256" '
            'r:id="rId1"/><p:sldId id="257" r:id="rId2"/></p:sldIdLst></p:presentation>',
            "ppt/_rels/presentation.xml.rels": _relations(
                "slide", "slides/slide1.xml", "slides/slide2.xml"
            ),
            "ppt/slides/slide1.xml": slide.format(shape.format("body", "Welcome")),
            "ppt/slides/slide2.xml": slide.format(
                shape.format("title", "Care") + shape.format("body", "Oil the Größe 2 pump.")
            ),
        }
    )


def _odf(kind, body, manifest=""):
    prefixes = ("office", "text", "table", "presentation", "manifest")
    space = " ".join(f'xmlns:{each}="{_ODF}:{each}:1.0"' for each in prefixes)
    space += f' xmlns:draw="{_ODF}:drawing:1.0" {_DC}'
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {space}><office:body><office:{kind}>{body}"
            f"</office:{kind}></office:body></office:document-content>",
            "meta.xml": f"<office:document-meta {space}><office:meta><dc:title>Pump manual"
            "</dc:title></office:meta></office:document-meta>",
            "META-INF/manifest.xml": f"<manifest:manifest {space}>{manifest}</manifest:manifest>",
        }
    )


def _odf_table():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = _table("<table:table-row>{}</table:table-row>", cell)
    return f'<table:table table:name="Prices">{rows}</table:table>'


def odt(manifest=""):
    text = '<text:h text:outline-level="1">Care</text:h><text:p>Oil the Größe 2 pump.</text:p>'
    return _odf("text", text + _odf_table(), manifest)


def ods():
    return _odf("spreadsheet", _odf_table())


def odp():
    page = (
        "<draw:page><draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>"
        "</draw:page>"
    )
    return _odf("presentation", page.format("Welcome") + page.format("Oil the Größe 2 pump."))


def epub():
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:'
            'container"><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf"><metadata {_DC}><dc:title>'
            'Pump manual</dc:title></metadata><manifest><item id="a" href="a.xhtml" media-type='
            '"application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>',
            "a.xhtml": HTML,
        }
    )


def eml():
    message = EmailMessage()
    message["Subject"], message["From"] = "Pump manual", "sales@example.com"
    message.set_content("Oil the Größe 2 pump.", charset="latin-1", cte="8bit")
    return message.as_bytes()
