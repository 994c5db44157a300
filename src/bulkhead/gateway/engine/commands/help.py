"""`help`, and the same words for the reference page."""

from dataclasses import dataclass

from bulkhead.adapters.commands import ROOT, CommandSpec, Option
from bulkhead.adapters.markdown import code
from bulkhead.adapters.parsing import usage
from bulkhead.adapters.slash_names import slash_name, stands_alone
from bulkhead.adapters.wording import clip, did_you_mean, one_of
from bulkhead.gateway.engine.commands.call import Commands
from bulkhead.routing.platforms import Traits
from bulkhead.routing.roles import Role

AUDIENCES = {
    Role.MEMBER: "Everyone",
    Role.SPACE_ADMIN: "Admins",
    Role.TENANT_ADMIN: "Tenant admins",
}


_FOR_OUTSIDERS = frozenset({"whoami", "why", "stop", "reset", "memory list", "handoff", "help"})
_FOR_OWNERS = frozenset(
    {"secret", "var", "connect", "disconnect", "tools limit", "export", "retain", "erase", "reopen"}
)
"""Verbs and first words that a member has only in a compartment of their own."""


@dataclass(frozen=True, slots=True)
class Reader:
    """Who asks for help, and where."""

    traits: Traits
    role: Role = Role.MEMBER
    is_staff: bool = False
    in_dm: bool = False


HELP = CommandSpec(
    "help",
    "List the commands, or explain one",
    (Option("command", "The command to explain", completes=True, takes_rest=True),),
)
"""It has no handler among the others, since it needs no tenant."""


def specs_of(commands: Commands) -> tuple[CommandSpec, ...]:
    return (*(command.spec for command in commands.values()), HELP)


def listed(commands: Commands) -> list[CommandSpec]:
    return [spec for spec in specs_of(commands) if spec.listed]


def help_text(commands: Commands, typed: str, reader: Reader) -> str:
    if not typed:
        return _overview(commands, reader)
    verb = " ".join(typed.casefold().split())
    found = [spec for spec in listed(commands) if verb in (spec.verb, spec.verb.split()[0])]
    if not found:
        hint = did_you_mean(verb, [spec.verb for spec in listed(commands)])
        return f"There is no command {code(clip(typed, 60))}.{hint}"
    return "\n\n".join(map(_in_full, found))


def option_help(option: Option) -> str:
    return f"{option.help}: {one_of(option.choices)}" if option.choices else option.help


def offered(commands: Commands, reader: Reader) -> list[CommandSpec]:
    """What is of use to this person, here. Each command still checks their rights."""
    allowed = [
        spec for role in AUDIENCES if role <= reader.role for spec in specs_for(commands, role)
    ]
    return [spec for spec in allowed if _is_of_use(spec.verb, reader)]


def _is_of_use(verb: str, reader: Reader) -> bool:
    names = {verb, verb.split()[0]}
    if verb == "home":
        return not reader.traits.dms_name_their_space
    if reader.role > Role.MEMBER:
        return True
    if reader.in_dm:
        return verb != "mute"
    return not names & _FOR_OWNERS if reader.is_staff else bool(names & _FOR_OUTSIDERS)


def _overview(commands: Commands, reader: Reader) -> str:
    parts = [_how_to_ask(reader), _how_to_command(reader)]
    shown = offered(commands, reader)
    for role, audience in AUDIENCES.items():
        groups: dict[str, list[CommandSpec]] = {}
        for spec in specs_for(commands, role):
            if spec in shown:
                groups.setdefault(spec.verb.split()[0], []).append(spec)
        heading = "You can" if role is Role.MEMBER else audience
        if groups:
            lines = [_in_brief(group, reader) for group in groups.values()]
            parts.append("\n".join([f"**{heading}**", *lines]))
    if reader.role is Role.MEMBER and reader.is_staff and not reader.in_dm:
        parts.append("In a DM with me, `help` also lists the commands for your own data.")
    return "\n\n".join(parts)


def _how_to_ask(reader: Reader) -> str:
    if reader.in_dm:
        return "**To ask me something,** just write it here. You can attach files too."
    advice = (
        "**To ask me something,** mention me in a message. You can attach files too, "
        "and rate my answer with 👍 or 👎."
    )
    if reader.traits.threads_are_channels:
        return (
            f"{advice} To go on, reply to my answer. To ask about any message, open its menu and "
            "choose **Apps**, then **Ask about this**."
        )
    return f"{advice} I answer in a thread, where you can mention me again to go on."


def _how_to_command(reader: Reader) -> str:
    in_threads = ""
    if not reader.traits.threads_are_channels:
        in_threads = ", or in a thread mention me and write `!COMMAND`"
    return (
        f"For a command, type `/{ROOT} COMMAND`{in_threads}. Only you see the result. "
        "`help WORD` explains one."
    )


def specs_for(commands: Commands, role: Role) -> list[CommandSpec]:
    """Those that need exactly this role."""
    specs = [each.spec for each in commands.values() if each.spec.listed and each.role is role]
    return [*specs, HELP] if role is Role.MEMBER else specs


def apart_on_discord(commands: Commands) -> str:
    apart = sorted({spec.verb.split()[0] for spec in listed(commands) if stands_alone(spec.verb)})
    return (
        f"On Discord, write {one_of(apart)} with a hyphen, as in `/{ROOT}-{apart[0]}`. "
        "One slash command there cannot hold them all."
    )


def _in_brief(group: list[CommandSpec], reader: Reader) -> str:
    names = [spec.verb for spec in group]
    if reader.traits.splits_slash_commands and stands_alone(names[0]):
        names = [f"/{slash_name(name)}" for name in names]
    if len(group) == 1:
        return f"- `{names[0]}`: {group[0].help}"
    return "- " + ", ".join(f"`{name}`" for name in names)


def _in_full(spec: CommandSpec) -> str:
    options = [f"- `{option.name}`: {option_help(option)}" for option in spec.options]
    return "\n".join([f"`{usage(spec)}`: {spec.help}", *options])
