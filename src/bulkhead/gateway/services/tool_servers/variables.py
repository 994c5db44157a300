"""A compartment's plain settings for its tool servers: what they may hold, and who may set them.

A secret is its own proof of a right, and a variable is not: anybody can type another client's name.
So a server takes a value from chat only where the operator has listed it in `chat_vars`.
"""

import re
from collections.abc import Mapping

from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.queries.variables import Variable, Variables
from bulkhead.gateway.services.secrets.vault import NAME

VARIABLE_REFERENCE = re.compile(rf"\$\{{var:({NAME.pattern})\}}")
VALUE_CHARACTERS = 1_000
VARIABLES_IN_A_COMPARTMENT = 100

Values = Mapping[str, Variable]

_FIT_FOR_CHAT = re.compile(r"\w[\w .,+@/-]{0,199}")
"""No address, option, whole path or shell syntax can be written with these."""


class BadVariable(ValueError):
    """Its text says what to write instead, in Markdown."""


def clean_variable_name(typed: str) -> str:
    name = typed.strip().strip("\"'`“”‘’").upper()
    if not NAME.fullmatch(name):
        raise BadVariable(
            "A variable’s name is one word of letters, digits and underscores, such as `ZONE`. "
            "Its value comes after a space."
        )
    return name


def variables_needed(server: ToolServer) -> list[str]:
    return sorted({name for text in server.templates for name in VARIABLE_REFERENCE.findall(text)})


def describe_settings(server: ToolServer, variables: Values) -> list[str]:
    """For the model. A value may be only the end of a path, and a tool then needs all of it."""
    settings = [f"{name} is {variables[name].value}" for name in variables_needed(server)]
    for path in dict.fromkeys([*server.read, *server.write]):
        filled = VARIABLE_REFERENCE.sub(lambda match: variables[match[1]].value, path)
        if filled != path:
            settings.append(f"they work in {filled}")
    return settings


def is_taken(name: str, variable: Variable, server: ToolServer) -> bool:
    """Whether this server takes the value, given who set it."""
    if variable.set_by == OPERATOR:
        return True
    return name in server.chat_vars and _is_fit_for_chat(variable.value)


def set_variable(stored: Variables, name: str, value: str, *, by: str) -> None:
    """Raises `BadVariable`."""
    if by != OPERATOR and not _is_fit_for_chat(value):
        raise BadVariable(
            "A value from chat starts with a letter or a digit, and has up to 200 letters, digits, "
            "spaces and `. , + @ / - _`, with no `..`. Whoever runs me can set others."
        )
    if not (0 < len(value) <= VALUE_CHARACTERS and value.isprintable()):
        raise BadVariable(f"A value is one line, of 1 to {VALUE_CHARACTERS:,} visible characters.")
    if len(stored.all().keys() - {name}) >= VARIABLES_IN_A_COMPARTMENT:
        raise BadVariable(
            f"A compartment keeps {VARIABLES_IN_A_COMPARTMENT} variables at most. Remove one."
        )
    stored.put(name, value, by=by)


def _is_fit_for_chat(value: str) -> bool:
    return bool(_FIT_FOR_CHAT.fullmatch(value)) and ".." not in value
