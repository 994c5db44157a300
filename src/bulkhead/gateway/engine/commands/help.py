"""`help`, and the same words for the reference page."""

from bulkhead.adapters.commands import ROOT, CommandSpec, Option
from bulkhead.adapters.markdown import code
from bulkhead.adapters.parsing import usage
from bulkhead.adapters.wording import clip, did_you_mean, one_of
from bulkhead.gateway.app.commands import COMMANDS, LISTED
from bulkhead.routing.roles import Role

AUDIENCES = {
    Role.MEMBER: "Everyone",
    Role.SPACE_ADMIN: "Admins",
    Role.TENANT_ADMIN: "Tenant admins",
}
_APART = sorted({spec.verb.split()[0] for spec in LISTED if spec.apart})
APART_ON_DISCORD = (
    f"On Discord, write {one_of(_APART)} with a hyphen, as in `/{ROOT}-{_APART[0]}`. "
    "One slash command there cannot hold them all."
)


def help_text(typed: str) -> str:
    if not typed:
        return _overview()
    verb = " ".join(typed.casefold().split())
    found = [spec for spec in LISTED if verb in (spec.verb, spec.verb.split()[0])]
    if not found:
        hint = did_you_mean(verb, [spec.verb for spec in LISTED])
        return f"There is no command {code(clip(typed, 60))}.{hint}"
    return "\n\n".join(map(_in_full, found))


def specs_for(role: Role) -> list[CommandSpec]:
    """Those that need exactly this role."""
    return [
        s for s in LISTED if (COMMANDS[s.verb].role if s.verb in COMMANDS else Role.MEMBER) is role
    ]


def option_help(option: Option) -> str:
    return f"{option.help}: {one_of(option.choices)}" if option.choices else option.help


def _overview() -> str:
    parts = [
        f"Type `/{ROOT} COMMAND`, or mention me and write `!COMMAND`, which also works in a Slack "
        "thread. Only you see the result. `help WORD` explains one, or a group."
    ]
    for role, audience in AUDIENCES.items():
        groups: dict[str, list[CommandSpec]] = {}
        for spec in specs_for(role):
            groups.setdefault(spec.verb.split()[0], []).append(spec)
        parts.append("\n".join([f"**{audience}**", *map(_in_brief, groups.values())]))
    return "\n\n".join([*parts, APART_ON_DISCORD])


def _in_brief(group: list[CommandSpec]) -> str:
    if len(group) == 1:
        return f"- `{group[0].verb}`: {group[0].help}"
    return "- " + ", ".join(f"`{spec.verb}`" for spec in group)


def _in_full(spec: CommandSpec) -> str:
    options = [f"- `{option.name}`: {option_help(option)}" for option in spec.options]
    return "\n".join([f"`{usage(spec)}`: {spec.help}", *options])
