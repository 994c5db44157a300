"""`help`, and the same words for the reference page."""

from bulkhead.adapters.commands import ROOT, CommandSpec, Option
from bulkhead.adapters.markdown import code
from bulkhead.adapters.parsing import usage
from bulkhead.adapters.slash_names import stands_alone
from bulkhead.adapters.wording import clip, did_you_mean, one_of
from bulkhead.gateway.engine.commands.call import Commands
from bulkhead.routing.roles import Role

AUDIENCES = {
    Role.MEMBER: "Everyone",
    Role.SPACE_ADMIN: "Admins",
    Role.TENANT_ADMIN: "Tenant admins",
}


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


def help_text(commands: Commands, typed: str) -> str:
    if not typed:
        return _overview(commands)
    verb = " ".join(typed.casefold().split())
    found = [spec for spec in listed(commands) if verb in (spec.verb, spec.verb.split()[0])]
    if not found:
        hint = did_you_mean(verb, [spec.verb for spec in listed(commands)])
        return f"There is no command {code(clip(typed, 60))}.{hint}"
    return "\n\n".join(map(_in_full, found))


def option_help(option: Option) -> str:
    return f"{option.help}: {one_of(option.choices)}" if option.choices else option.help


def _overview(commands: Commands) -> str:
    parts = [
        f"Type `/{ROOT} COMMAND`, or mention me and write `!COMMAND`, which also works in a Slack "
        "thread. Only you see the result. `help WORD` explains one, or a group."
    ]
    for role, audience in AUDIENCES.items():
        groups: dict[str, list[CommandSpec]] = {}
        for spec in specs_for(commands, role):
            groups.setdefault(spec.verb.split()[0], []).append(spec)
        parts.append("\n".join([f"**{audience}**", *map(_in_brief, groups.values())]))
    return "\n\n".join([*parts, apart_on_discord(commands)])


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


def _in_brief(group: list[CommandSpec]) -> str:
    if len(group) == 1:
        return f"- `{group[0].verb}`: {group[0].help}"
    return "- " + ", ".join(f"`{spec.verb}`" for spec in group)


def _in_full(spec: CommandSpec) -> str:
    options = [f"- `{option.name}`: {option_help(option)}" for option in spec.options]
    return "\n".join([f"`{usage(spec)}`: {spec.help}", *options])
