"""How any layer says no to a person."""


class Refusal(Exception):
    """Nothing was changed. The text says why and what to do instead, in Markdown."""
