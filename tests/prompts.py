"""Reads a prompt's labelled text back, as a model would."""

import re

_SECTION = re.compile(r"^([^>\n].*):((?:\n> .*)+)", re.MULTILINE)


def sections(text):
    """Each label, with the text that is quoted under it."""
    return [(label, quoted.replace("\n> ", "\n")[1:]) for label, quoted in _SECTION.findall(text)]


def message_of(prompt):
    return sections(prompt.last_user)[-1][1]


def blocks_of(prompt):
    """By label, the text of each block that the prompt holds."""
    return {
        block[1]: text
        for entry in prompt.texts("user")
        for label, text in sections(entry)
        if (block := re.match(r'Text of block "(.*?)"', label))
    }
