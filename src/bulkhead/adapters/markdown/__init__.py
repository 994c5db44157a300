"""The one renderer: everything the bot says is Markdown until it passes through here.

Markdown is parsed into runs of plain text, the runs are split, and each piece is then written in
the platform's markup and measured. So no cut can leave a fence, a link or an entity open.
"""

from bulkhead.adapters.markdown.html import to_html
from bulkhead.adapters.markdown.links import has_live_link
from bulkhead.adapters.markdown.pieces import render
from bulkhead.adapters.markdown.quoting import code, code_block, escape
from bulkhead.adapters.markdown.target import Target

__all__ = [
    "Target",
    "code",
    "code_block",
    "escape",
    "has_live_link",
    "render",
    "to_html",
]
