"""What a verb is called where one slash command cannot hold them all.

On Discord a command has at most 25 first words and 8,000 characters, but an app may have 100
commands. So `/bulkhead` keeps the words below, and any other is a command of its own.
"""

from bulkhead.adapters.commands import ROOT

_ASKING = ("help", "whoami", "why", "home", "stop", "reset", "mute", "usage")
_KNOWING = ("remember", "memory", "knowledge", "block")
_DOING = ("tools", "secret", "schedule")
_SERVING = ("onboard", "bind", "unbind", "inherit", "pause", "resume", "routes")
_MANAGING = ("profile", "walls", "console")
_UNDER_ROOT = frozenset((*_ASKING, *_KNOWING, *_DOING, *_SERVING, *_MANAGING))


def stands_alone(verb: str) -> bool:
    """Whether its first word is a command of its own, `/bulkhead-WORD`."""
    return verb.partition(" ")[0] not in _UNDER_ROOT


def slash_name(verb: str) -> str:
    """Such as `bulkhead memory list` or `bulkhead-account show`."""
    return f"{ROOT}{'-' if stands_alone(verb) else ' '}{verb}"
