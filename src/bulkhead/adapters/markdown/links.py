"""Links that a platform could fetch without a click, carrying off whatever is in the URL."""

from bulkhead.adapters.markdown.target import Target

_WORD_JOINER = "\N{WORD JOINER}"


def has_live_link(rendered: str, target: Target) -> bool:
    """Errs towards yes: code is not exempt, and on Slack `notes.md` could be a domain."""
    return target.live_link.search(rendered) is not None


def deaden_links(rendered: str, target: Target) -> str:
    """Bare URLs and domains look the same, and are no longer links."""
    return target.live_link.sub(rf"\g<0>{_WORD_JOINER}", rendered)
