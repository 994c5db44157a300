"""Reads what a Slack message shows beside its text: forwards, tables, cards and previews."""

from collections.abc import Iterable, Iterator
from typing import Any

from bulkhead.adapters.slack.text import plain
from bulkhead.adapters.slack.wire import Json
from bulkhead.routing.envelopes import Quote

_PARTS = ("title", "text", "fields", "elements", "accessory", "description", "child_blocks")
"""Where a block keeps its words, in the order in which Slack shows them."""
_RUNS_OF_TEXT = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")


def quotes_in(raw: Json, bot: str) -> tuple[Quote, ...]:
    found = [_quote(attachment, bot) for attachment in _attachments(raw)]
    if tables := [block for block in raw.get("blocks") or () if block.get("type") == "table"]:
        found.insert(0, Quote("a table", _blocks(tables, bot)))
    return tuple(quote for quote in found if quote.text)


def text_of_app(raw: Json, bot: str) -> str:
    """Beside blocks, an app's `text` is only for notifications."""
    blocks = [block for block in raw.get("blocks") or () if block.get("type") != "table"]
    return _blocks(blocks, bot) or plain(raw.get("text") or "", bot)


def files_in(raw: Json) -> list[Json]:
    """Its own and its forwards'. A removed one leaves a stand-in."""
    holders = [raw, *(each for each in _attachments(raw) if each.get("is_share"))]
    files = [file for holder in holders for file in holder.get("files") or ()]
    return [file for file in files if file.get("mode") != "tombstone"]


def _attachments(raw: Json) -> list[Json]:
    """A link to a message is no forward: Slack previews it unasked, and not for every reader."""
    listed = raw.get("attachments") or ()
    return [each for each in listed if each.get("is_share") or not each.get("is_msg_unfurl")]


def _quote(attachment: Json, bot: str) -> Quote:
    if attachment.get("is_share"):
        return _forward(attachment, bot)
    origin = "a card"
    if link := attachment.get("from_url") or attachment.get("app_unfurl_url"):
        origin = f"a preview of {link}"
    elif any(block.get("type") == "table" for block in attachment.get("blocks") or ()):
        origin = "a table"
    return Quote(origin, _card(attachment, bot))


def _forward(attachment: Json, bot: str) -> Quote:
    copies = [each.get("message") or {} for each in attachment.get("message_blocks") or ()]
    blocks = [block for copy in (attachment, *copies) for block in copy.get("blocks") or ()]
    text = _blocks(blocks, bot) or plain(attachment.get("text") or "", bot)
    cards = [_card(each, bot) for each in _attachments(attachment)]
    author = attachment.get("author_name") or attachment.get("author_subname")
    origin = f"a forwarded message by {author}" if author else "a forwarded message"
    return Quote(origin, _lines([text, *cards]))


def _card(attachment: Json, bot: str) -> str:
    def said(part: Json, name: str) -> str:
        return plain(str(part.get(name) or ""), bot)

    fields = [(said(f, "title"), said(f, "value")) for f in attachment.get("fields") or ()]
    parts = [
        *(said(attachment, name) for name in ("pretext", "author_name", "title", "text")),
        *(": ".join(filter(None, field)) for field in fields),
        _blocks(attachment.get("blocks") or (), bot),
        said(attachment, "footer"),
    ]
    return _lines(parts) or said(attachment, "fallback")


def _blocks(blocks: Iterable[Json], bot: str) -> str:
    return _lines(line for block in blocks for line in _words(block, bot))


def _words(node: Any, bot: str) -> Iterator[str]:
    """Slack keeps adding kinds of block, so any kind is searched for its text."""
    match node:
        case str():
            yield node
        case list():
            for each in node:
                yield from _words(each, bot)
        case {"type": "mrkdwn" | "plain_text", "text": str(text)}:
            yield plain(text, bot)
        case {"type": "table", "rows": list(rows)}:
            for row in rows:
                yield " | ".join(" ".join(_words(cell, bot)) for cell in row)
        case {"type": "raw_number", "value": value}:
            yield str(node.get("text") or value)
        case {"type": "image", "alt_text": str(text)}:
            yield f"(image: {text})"
        case {"type": "rich_text_list", "elements": list(items)}:
            yield from (f"- {line}" for line in _words(items, bot))
        case {"type": kind, "elements": list(runs)} if kind in _RUNS_OF_TEXT:
            yield "".join(map(_run, runs))
        case dict():
            for part in _PARTS:
                yield from _words(node.get(part), bot)


def _run(run: Json) -> str:
    match run:
        case {"type": "user", "user_id": user}:
            return f"<@{user}>"
        case {"type": "channel", "channel_id": channel}:
            return f"<#{channel}>"
        case {"type": "usergroup", "usergroup_id": group}:
            return f"<@&{group}>"
        case {"type": "broadcast", "range": who}:
            return f"@{who}"
        case {"type": "emoji", "name": name}:
            return f":{name}:"
        case {"url": url}:
            return str(url) if run.get("text") in (None, "", url) else f"{run['text']} ({url})"
    return str(run.get("text") or run.get("fallback") or "")


def _lines(parts: Iterable[str]) -> str:
    return "\n".join(part for part in parts if part.strip())
