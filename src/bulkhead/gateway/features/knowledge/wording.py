"""How passages and collections are shown to people, in Markdown. Titles stay text."""

from urllib.parse import quote

from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.features.knowledge.collection_queries import Collection
from bulkhead.gateway.services.prompt.quotations import QUOTED_CHARACTERS

_TITLE_CHARACTERS = 120


def source_of(passage: StoredPassage, link: str | None = None) -> str:
    """Its document's title, and the page or else the nearest heading."""
    title = escape(clip(passage.title, _TITLE_CHARACTERS))
    if link:
        title = f"[{title}]({quote(link, safe='%/:?=&#+,;@')})"
    if passage.page:
        return f"{title}, page {passage.page}"
    heading = passage.heading.rpartition(" › ")[2]
    if heading and heading != passage.title:
        return f"{title}, {escape(clip(heading, _TITLE_CHARACTERS))}"
    return title


def excerpt(passage: StoredPassage) -> str:
    return f"{source_of(passage)}: “{escape(clip(passage.text, QUOTED_CHARACTERS))}”"


def state_of(collection: Collection) -> str:
    """One or two plain sentences."""
    when = collection.synced_at and f"{collection.synced_at:%Y-%m-%d %H:%M} UTC"
    if not collection.problem:
        return f"Synced on {when}." if when else "Not synced yet."
    kept = f"The copy of {when} is in use." if when else "It has never been synced."
    return f"Its source is down: {collection.problem}. {kept}"
