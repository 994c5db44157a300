"""Reads one of Slack's message objects: what was typed, and what it shows beside that."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from bulkhead.adapters.grants import Installation
from bulkhead.adapters.slack.blocks import key_of
from bulkhead.adapters.slack.wire import Json, time_of
from bulkhead.routing.envelopes import Attachment, Message, Poster, Quote
from bulkhead.routing.ids import MessageId, UserId, check_ids

_WRITTEN_SUBTYPES = (None, "file_share", "thread_broadcast", "bot_message")
_SLACK_ITSELF = ("USLACKBOT", "USLACK")


_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_OPENING_MENTION = re.compile(r"\s*<(?:@|!subteam\^)([^<>|]+)")
_SCHEME = re.compile(r"\A(?:https?://|mailto:|tel:)")


_PARTS = ("title", "text", "fields", "elements", "accessory", "description", "child_blocks")
"""Where a block keeps its words, in the order in which Slack shows them."""
_RUNS_OF_TEXT = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")


def poster_of(raw: Json, installation: Installation) -> Poster | None:
    """`None` for a notice, such as that somebody has joined."""
    user, subtype = raw.get("user"), raw.get("subtype")
    if subtype not in _WRITTEN_SUBTYPES or not (user or raw.get("bot_id")):
        return None
    # A post under a compartment's own name has no user.
    if user == installation.bot_user or (not user and key_of(raw)):
        return Poster.BULKHEAD
    # Most bots have no subtype, and Slackbot has no `bot_id` either.
    is_app = raw.get("bot_id") or subtype == "bot_message" or user in _SLACK_ITSELF
    return Poster.APP if is_app else Poster.PERSON


def read_message(raw: Json, channel: str, installation: Installation) -> Message | None:
    """`None` unless a person wrote it."""
    is_persons = poster_of(raw, installation) is Poster.PERSON
    return read_post(raw, channel, installation) if is_persons else None


def read_post(raw: Json, channel: str, installation: Installation) -> Message | None:
    """A person's or an app's."""
    poster = poster_of(raw, installation)
    if poster is None:
        return None
    ts, text, bot = raw["ts"], raw.get("text") or "", installation.bot_user
    author, is_persons = raw.get("user") or raw["bot_id"], poster is Poster.PERSON
    check_ids(ts, author)
    # Once it has replies, an opening post names itself as its thread.
    thread = None if raw.get("thread_ts") == ts else raw.get("thread_ts")
    return Message(
        address=installation.address(channel, thread),
        id=MessageId(ts),
        author=UserId(author),
        text=plain(text, bot) if is_persons else text_of_app(raw, bot),
        sent_at=time_of(ts),
        mentions_bot=is_persons and mentions(text, bot),
        addresses_other=opens_with_another(text, bot),
        opens_thread=thread is None,
        attachments=tuple(_attachment(file, installation) for file in files_in(raw)),
        quotes=quotes_in(raw, bot),
        poster=poster,
        poster_name=raw.get("username") or (raw.get("bot_profile") or {}).get("name") or "",
    )


def _attachment(file: Json, installation: Installation) -> Attachment:
    """A file in a Slack Connect channel can arrive without its name."""
    file_id = file.get("id", "")
    return Attachment(file.get("name") or "file", f"{installation.space.id}/{file_id}", file_id)


def plain(text: str, bot: str) -> str:
    """Without the bot's mention, with other mentions as bare ids and links spelled out."""
    own = _mention_of(bot)
    text = re.sub(rf"\A\s*{own}[:,]?|{own} ?", "", text)
    return _unescape(_MARKUP.sub(_spell_out, text)).strip()


def mentions(text: str, user: str) -> bool:
    return re.search(_mention_of(user), text) is not None


def opens_with_another(text: str, bot: str) -> bool:
    """Whether it starts by naming a person or a group other than the bot."""
    opening = _OPENING_MENTION.match(text)
    return opening is not None and opening[1] != bot


def _mention_of(user: str) -> str:
    return rf"<@{re.escape(user)}(?:\|[^<>]*)?>"


def _spell_out(markup: re.Match[str]) -> str:
    target, label = markup[1], markup[2]
    if target.startswith(("@", "#")):
        return f"<{target}>"
    if target.startswith("!subteam^"):
        return f"<@&{target.removeprefix('!subteam^')}>"
    if target in ("!here", "!channel", "!everyone"):
        return f"@{target[1:]}"
    if target.startswith("!"):
        return label or ""  # A date, which carries its own wording.
    if not label:
        return target
    # Slack links a typed domain or address by itself, and keeps what was typed as the label.
    return label if label in (target, _SCHEME.sub("", target)) else f"{label} ({target})"


def _unescape(text: str) -> str:
    """Slack escapes these three alone, so `html.unescape` would change too much."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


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
