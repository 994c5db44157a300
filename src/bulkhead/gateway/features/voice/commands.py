"""`compartment voice`."""

from dataclasses import asdict

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code, escape
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.options import NONE, TEAM, edit_team
from bulkhead.gateway.features.voice.queries import Voice, Voices
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.roles import Role


async def voice(call: Call) -> Reply:
    typed = {name: call.values[name] for name in asdict(Voice()) if name in call.values}
    wanted = {name: "" if text.casefold() == NONE else text for name, text in typed.items()}

    def work(stores: Stores, team: Compartment) -> Reply:
        voices = Voices(stores.compartment)
        changed, now = voices.change(**wanted), voices.get()
        lines = [
            f"{'From its next answer on, ' if changed else ''}`{team.name}` has this voice.\n",
            f"- Name: {escape(now.display_name) or 'the bot’s'}",
            f"- Picture: {code(now.picture) if now.picture else 'the bot’s'}",
            f"- Instructions: {escape(now.instructions) or 'only its profile’s'}",
        ]
        return Reply("\n".join(lines))

    return await edit_team(call, work)


_OPTIONS = (
    TEAM,
    Option("display_name", f"The name that it answers under, or `{NONE}`"),
    Option("picture", f"The https address of its picture, or `{NONE}`"),
    Option("instructions", f"What follows the profile’s persona, or `{NONE}`", takes_rest=True),
)
_SPEC = CommandSpec(
    "compartment voice", "Show or set a compartment’s own name, picture and instructions", _OPTIONS
)

COMMANDS = (Command(_SPEC, voice, Role.SPACE_ADMIN),)
