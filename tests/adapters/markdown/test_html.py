import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings

from bulkhead.adapters.markdown import to_html
from tests.adapters.markdown.support import MARKUP, WORDS, texts_of

TAGS = {
    *["p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li"],
    *["h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"],
}
ATTRIBUTES = {"href", "target", "rel", "class", "start"}
HTML = [
    *["<script>", "<img src=x onerror=y>", "<!--", '"', "'", " onclick=", "[a](", "![a](", ")"],
    *["javascript:", "data:image/png;", "&#106;avascript:", "//a.example", "\n|:-|-:|\n"],
]
LINK = '<a href="https://example.com/" target="_blank" rel="noopener noreferrer">'


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


@pytest.mark.parametrize(
    ("markdown", "page"),
    [
        ("**a** `<b>`\nc", "<strong>a</strong> <code>&lt;b&gt;</code><br />\nc"),
        ("**注意：**请看", "<strong>注意：</strong>请看"),
        ("<script>a</script>", "&lt;script&gt;a&lt;/script&gt;"),
        ("[a](https://example.com/)", f"{LINK}a</a>"),
        ("See https://example.com/.", f"See {LINK}https://example.com/</a>."),
        ("![a](https://example.com/)", f"{LINK}a</a>"),
        ("[https://a.example](https://example.com/)", f"{LINK}https://a.example</a>"),
        ("[![a](https://a.example)](https://example.com/)", f"{LINK}a</a>"),
        ("[a](/console)", "<a>a</a>"),
        ("[a](javascript:b)", "[a](javascript:b)"),
        ("a\ud83d", "a?"),
    ],
)
def test_a_paragraph(markdown, page):
    assert to_html(markdown) == f"<p>{page}</p>\n"


def test_a_table_is_aligned_without_inline_styles():
    assert ("td", {"class": "right"}) in Elements(to_html("| a |\n|--:|\n| 1 |")).found


@settings(max_examples=300)
@given(texts_of(MARKUP + WORDS + HTML * 2))
def test_no_text_can_run_or_load_anything(text):
    for tag, attributes in Elements(to_html(text)).found:
        assert tag in TAGS
        assert attributes.keys() <= ATTRIBUTES
        assert re.match("https?://|mailto:", attributes.get("href", "https://"))
