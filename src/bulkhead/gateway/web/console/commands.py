"""Every change in the console is a chat command, run as its viewer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, unquote

import structlog
from aiohttp import web
from cachetools import TTLCache

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.parsing import BadCommand, parse
from bulkhead.gateway.base.refusal import BadName, Refusal
from bulkhead.gateway.contracts.commands import Command, Console
from bulkhead.gateway.contracts.confirming import carry_on, confirming, insist_on_yes
from bulkhead.gateway.contracts.options import NONE
from bulkhead.gateway.contracts.pages import Facts, Form, Missing
from bulkhead.gateway.engine.commands.call import Running, UnscopedCall
from bulkhead.gateway.engine.commands.confirmations import Confirmations
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.operations.commands import COMMANDS, SPECS
from bulkhead.gateway.operations.lifecycle.targets import find_space
from bulkhead.gateway.web.console.declared import FORMS
from bulkhead.gateway.web.console.rendering import Frame
from bulkhead.gateway.web.console.stale import Stale, read_seen, refuse_if_stale
from bulkhead.gateway.web.console.submissions import Submissions
from bulkhead.gateway.web.console.uploads import uploads_in

log = structlog.get_logger()

# Answers the one question that the console asks and chat does not.
_CONFIRM = CommandSpec(
    "console-confirm", "Go ahead", (Option("id", "The question", True),), listed=False
)

_OF_THE_FORM = ("csrf", "page", "line", "back", "seen", "files")
_KEPT = 1_000
_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Commands:
    runtime: Runtime
    questions: Confirmations = field(default_factory=lambda: Confirmations(_COMMANDS))
    results: TTLCache[str, str] = field(default_factory=lambda: TTLCache(_KEPT, _SECONDS))
    """What each session's last command said, by its form token, until the next page shows it."""
    submissions: Submissions = field(default_factory=Submissions)

    async def run(self, frame: Frame) -> web.Response:
        form = {name: _as_typed(value) for name, value in (await frame.request.post()).items()}
        line, back = form.get("line", ""), _Back.read(form.get("back", ""))
        given = {name: value for name, value in form.items() if name not in _OF_THE_FORM}
        command = _offered(line)
        if command is None:
            raise Missing
        given |= _cleared(command, given)
        seen = read_seen(form.get("seen", ""))
        form["files"] = "/".join(each.name for each in await uploads_in(frame.request))
        carry_out = partial(self._carry_out, frame, command, line, given, seen)
        try:
            reply = await self.submissions.once(form, carry_out)
        except Stale as stale:
            return _show_changes(frame, command, line, given, back, stale)
        except (BadCommand, BadName, Refusal) as error:
            return _try_again(frame, command, line, given, seen, back, str(error))
        except LookupFailed:
            text = "Slack or Discord did not say what that place is. Try again in a moment."
            return _try_again(frame, command, line, given, seen, back, text)
        if reply.form:
            wanted = {each.name: each.value for each in reply.form.fields}
            text = f"Fill in the {reply.form.fields[0].label.lower()}."
            return _try_again(frame, command, line, wanted | given, seen, back, text)
        if buttons := [button for button in reply.buttons if _offered(button.action)]:
            return frame.render(
                "confirm.html", text=reply.text, buttons=buttons, back=back, seen=seen
            )
        self.results[frame.values["csrf"]] = reply.text
        return frame.renderer.redirect(back.path, **back.query)

    async def _carry_out(
        self,
        frame: Frame,
        command: Command[UnscopedCall],
        line: str,
        given: Mapping[str, str],
        seen: Facts,
    ) -> Reply:
        viewer = frame.viewer
        log.info("command", verb=command.spec.verb, at="console", user=viewer.account)
        console = Console(space=viewer.space, speaker=viewer.speaker)
        _, values = parse(line, given, (*SPECS, _CONFIRM))
        call = UnscopedCall(
            db=self.runtime.db,
            tenant=viewer.tenant,
            role=viewer.role,
            values=values,
            console=console,
            running=Running(self.runtime, self.questions),
            uploaded=await uploads_in(frame.request),
            precondition=partial(refuse_if_stale, seen),
        )
        return await call.carry_out(command)


@dataclass(frozen=True, slots=True)
class _Back:
    """The page to return to. Whatever the form says, it is one of the console's."""

    written: str
    path: str
    query: Mapping[str, str]

    @classmethod
    def read(cls, written: str) -> "_Back":
        path, _, query = written.partition("?")
        path = unquote(path)
        if not path.startswith("/") or ".." in path.split("/"):
            return cls.read("/routes")
        return cls(written, path, dict(parse_qsl(query)))


def _offered(line: str) -> Command[UnscopedCall] | None:
    words = line.split(" ")
    command = _COMMANDS.get(" ".join(words[:2])) or _COMMANDS.get(words[0])
    is_offered = command and (command.spec.verb in FORMS or command.run is carry_on)
    return command if is_offered else None


def _cleared(command: Command[UnscopedCall], given: Mapping[str, str]) -> dict[str, str]:
    form = FORMS.get(command.spec.verb)
    clearable = form.cleared_by_none if form else ()
    return {name: NONE for name in clearable if name in given and not given[name].strip()}


def _asking_first(suspend: Command[UnscopedCall]) -> Command[UnscopedCall]:
    """Chat can undo it at once. Here one click could shut the viewer out of the page that does."""

    async def run(call: UnscopedCall) -> Reply:
        space = await call.db.read(lambda tx: find_space(tx, call, call.values.get("space")))
        insist_on_yes(
            call,
            f"Suspend space `{space}`? Every message there is refused, its turns and schedules "
            "stop, and nothing is deleted. Whoever signed in from there loses the console, and "
            "resumes it in chat with `space resume`.",
        )
        return await suspend.run(call)

    return replace(suspend, run=confirming(run, _CONFIRM.verb))


_COMMANDS: dict[str, Command[UnscopedCall]] = {
    **COMMANDS,
    "space suspend": _asking_first(COMMANDS["space suspend"]),
    _CONFIRM.verb: Command(_CONFIRM, carry_on),
}


def _as_typed(value: object) -> str:
    """A browser sends each line break as two characters. A file is no option's value."""
    text = value if isinstance(value, str) else ""
    return text.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode()


def _try_again(
    frame: Frame,
    command: Command[UnscopedCall],
    line: str,
    given: Mapping[str, str],
    seen: Facts,
    back: _Back,
    text: str,
) -> web.Response:
    """The form comes back with the refusal, so that nothing typed is lost."""
    may_run = frame.viewer.role >= command.role
    return frame.render(
        "refused.html",
        status=400 if may_run else 403,
        text=text,
        seen=seen,
        back=back,
        **_form_again(command, line, given if may_run else {}),
    )


def _show_changes(
    frame: Frame,
    command: Command[UnscopedCall],
    line: str,
    given: Mapping[str, str],
    back: _Back,
    stale: Stale,
) -> web.Response:
    return frame.render(
        "stale.html",
        status=409,
        changes=stale.changes(),
        now=stale.now,
        back=back,
        **_form_again(command, line, stale.edited(given)),
    )


def _form_again(
    command: Command[UnscopedCall], line: str, given: Mapping[str, str]
) -> dict[str, Any]:
    """What the form is about stays fixed, since its facts are of that one thing."""
    form = FORMS.get(command.spec.verb) or Form(_CONFIRM.verb, None, about=["id"])
    subject = form.about
    options = [each for each in command.spec.options if each.name in given]
    return {
        "line": line,
        "field_label": lambda name: form.labels.get(name) or name.capitalize(),
        "given": {name: "" if name in form.secret else text for name, text in given.items()},
        "fixed": {each.name: given[each.name] for each in options if each.name in subject},
        "options": [each for each in options if each.name not in subject],
    }
