"""Turns the text that Slack sends into what the person typed."""

import re

_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_OPENING_MENTION = re.compile(r"\s*<(?:@|!subteam\^)([^<>|]+)")
_SCHEME = re.compile(r"\A(?:https?://|mailto:|tel:)")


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
