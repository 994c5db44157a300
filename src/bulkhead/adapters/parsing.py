"""Reads a command as people type it: curled quotes, long dashes, stray spaces, any case."""

import re
import shlex
from collections.abc import Mapping, Sequence

from bulkhead.adapters.commands import CommandSpec, Option
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip, did_you_mean, one_of

# Each keeps the line's length, so that free text can be cut from the line as it was typed.
_CURLED_DOUBLE = re.compile("[“”„«»]")
_CURLED_SINGLE = re.compile(r"(?<!\w)[‘’‚]|[‘’](?!\w)")

_QUOTES = "\"'`“”‘’ "
_DASHES = r"\-‐‑‒–—−"
_WORD = re.compile(rf"\s*[{_DASHES}]*(\S+)")
_KEY = re.compile(rf"[{_DASHES}]*([^\W\d][\w{_DASHES}]*)\s*=\s*|(?:--|[–—])([^\W\d][\w-]*)\s+")
_VALUE = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*')+(?=\s|\Z)|(?!["'])(?:<[^<>]*>|\S)+""")
_MENTIONS = re.compile(r"<@[^<>]*>(?:[\s,]*<@[^<>]*>)+")
_ASKS_FOR_HELP = re.compile(r"\s*(\S+\s+)?(?:--|[–—])help", re.IGNORECASE)
_SPACE = re.compile(r"\s*")


class BadCommand(Exception):
    """Its text tells the person what to type instead, in Markdown."""


def parse(
    line: str, given: Mapping[str, str], specs: Sequence[CommandSpec]
) -> tuple[CommandSpec, dict[str, str]]:
    """The command and its options. `given` holds those that arrived already apart."""
    spec, rest = _split_verb(line.strip() or "help", specs)
    if _asks_for_help(spec, rest):
        return parse(f"help {spec.verb}", {}, specs)
    values = _read_options(spec, rest)
    for key, value in given.items():
        values[_option(spec, key).name] = value
    return spec, checked(spec, values)


def checked(spec: CommandSpec, values: Mapping[str, str]) -> dict[str, str]:
    clean = {name: value.strip() for name, value in values.items() if value.strip()}
    for option in spec.options:
        if option.required and option.name not in clean:
            raise BadCommand(f"`{spec.verb}` needs `{option.name}`. Write `{usage(spec)}`.")
        if option.choices and option.name in clean:
            clean[option.name] = _choice(option, clean[option.name])
    return clean


def usage(spec: CommandSpec) -> str:
    words = [spec.verb]
    for option in spec.options:
        bare = option is spec.options[0] or option.takes_rest
        word = option.name.upper() if bare else f"{option.name}=…"
        words.append(word if option.required else f"[{word}]")
    return " ".join(words)


def _split_verb(line: str, specs: Sequence[CommandSpec]) -> tuple[CommandSpec, str]:
    by_verb = {spec.verb: spec for spec in specs}
    typed: list[str] = []
    position = 0
    while len(typed) < 2 and (word := _WORD.match(line, position)):
        typed.append(word[1].strip(_QUOTES).casefold() or word[1])
        position = word.end()
        if spec := by_verb.get(" ".join(typed)):
            return spec, line[position:]
    listed = [spec.verb for spec in specs if spec.listed]
    group = [verb for verb in listed if verb.startswith(f"{typed[0]} ")]
    if group and len(typed) == 1:
        raise BadCommand(f"Say which: {one_of(group)}.")
    hint = did_you_mean(typed[0], [verb for verb in listed if " " not in verb]) if not group else ""
    hint = hint or did_you_mean(" ".join(typed), group or listed)
    verb = " ".join(typed) if group else typed[0]
    raise BadCommand(f"There is no command {_shown(verb)}.{hint} `help` lists them all.")


def _asks_for_help(spec: CommandSpec, rest: str) -> bool:
    """`profile edit support --help` must not become a persona. `remember use --help` is a fact."""
    asked = _ASKS_FOR_HELP.fullmatch(rest)
    is_all_text = any(option.takes_rest for option in spec.options[:1])
    return asked is not None and not (asked[1] and is_all_text)


def _read_options(spec: CommandSpec, typed: str) -> dict[str, str]:
    line = _CURLED_SINGLE.sub("'", _CURLED_DOUBLE.sub('"', typed))
    values: dict[str, str] = {}
    position = _skip_space(line, 0)
    while position < len(line):
        option, position = _next_option(spec, line, position, values)
        if option.name in values:
            raise BadCommand(f"`{option.name}` is given twice.")
        value = _MENTIONS.match(line, position) or _VALUE.match(line, position)
        if option.takes_rest and not (value and _is_whole_and_quoted(spec, line, value)):
            values[option.name] = typed[position:]
            break
        if value is None:
            problem = "has no value" if position == len(line) else "has a quote that is not closed"
            raise BadCommand(f"`{option.name}` {problem}.")
        values[option.name] = shlex.split(value[0])[0] if value[0][0] in "\"'" else value[0]
        position = _skip_space(line, value.end())
    return values


def _next_option(
    spec: CommandSpec, line: str, position: int, values: Mapping[str, str]
) -> tuple[Option, int]:
    """Which option the text at `position` sets, and where its value starts."""
    bare = [o for o in spec.options if o is spec.options[0] or o.takes_rest]
    bare = [option for option in bare if option.name not in values]
    if key := _KEY.match(line, position):
        name = key[1] or key[2]
        # Free text may open with an equals sign of its own, but a slip must not become the text.
        if _named(spec, name) or not (bare and bare[0].takes_rest) or _is_slip(spec, name):
            return _option(spec, name), key.end()
    if not bare:
        stray = line[position:].split()[0]
        raise BadCommand(
            f"I do not know what {_shown(stray)} is for. Write `{usage(spec)}`, "
            "with quotes around a value that has spaces."
        )
    return bare[0], position


def _is_slip(spec: CommandSpec, typed: str) -> bool:
    """Whether it is nearly the name of an option that is written with a key."""
    return bool(did_you_mean(typed, [option.name for option in spec.options[1:]]))


def _is_whole_and_quoted(spec: CommandSpec, line: str, value: re.Match[str]) -> bool:
    """Whether quotes enclose the free text, and are not just how it begins."""
    after = _skip_space(line, value.end())
    key = _KEY.match(line, after)
    ends = after == len(line) or (key is not None and _named(spec, key[1] or key[2]) is not None)
    return value[0][0] in "\"'" and ends


def _named(spec: CommandSpec, typed: str) -> Option | None:
    name = re.sub(f"[{_DASHES}]", "_", typed.casefold())
    return next((option for option in spec.options if option.name == name), None)


def _option(spec: CommandSpec, typed: str) -> Option:
    if option := _named(spec, typed):
        return option
    hint = did_you_mean(typed, [option.name for option in spec.options])
    raise BadCommand(f"`{spec.verb}` has no option {_shown(typed)}.{hint} Write `{usage(spec)}`.")


def _choice(option: Option, typed: str) -> str:
    choice = typed.strip(_QUOTES).casefold()
    if choice not in option.choices:
        hint = did_you_mean(choice, option.choices)
        raise BadCommand(
            f"`{option.name}` takes {one_of(option.choices)}, not {_shown(typed)}.{hint}"
        )
    return choice


def _skip_space(line: str, position: int) -> int:
    space = _SPACE.match(line, position)
    return space.end() if space else position


def _shown(typed: str) -> str:
    return code(clip(typed, 60))
