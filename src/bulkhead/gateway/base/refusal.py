"""How any layer says no to a person."""


class Refusal(Exception):
    """Nothing was changed. The text says why and what to do instead, in Markdown."""


class BadName(ValueError):
    """The text says what a name may be."""


class NoAnswer(Exception):
    """Ends the turn with a short notice. Its text is logged, so it must quote nobody."""
