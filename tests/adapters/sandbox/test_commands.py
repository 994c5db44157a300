import pytest

from bulkhead.adapters.commands import Button, Field, Form, Invocation, Reply, Via
from bulkhead.adapters.protocol import Post
from bulkhead.adapters.sandbox.tour import TOUR
from tests.adapters.sandbox.rig import at

BUTTONS = (Button("Approve", "approve 7", primary=True), Button("Deny", "deny 7"))
FORM = Form("Edit support", "profile edit support", (Field("persona", "Persona", "Old", 10),))


async def test_a_slash_command_is_answered_to_its_caller_alone(sandbox):
    await sandbox.send("/Bulkhead  bind support place=#staff", "admin")

    line = "bind support place=<#staff>"
    assert sandbox.gateway.invocations == [
        Invocation(address=at("client-acme"), user="admin", via=Via.SLASH, line=line)
    ]
    assert sandbox.gateway.messages == []
    assert "Done." in (await sandbox.seen_by("admin"))[0]["html"]
    assert await sandbox.seen_by("member") == []


async def test_a_button_acts_in_its_thread_as_whoever_pressed_it(sandbox):
    thread = at("client-acme", await sandbox.send("@bulkhead refund it"))
    post = await sandbox.adapter.send(thread, Post(key="k", text="May I?", buttons=BUTTONS))

    await sandbox.post("press", "guest", entry=post, button=1)

    assert sandbox.gateway.invocations == [
        Invocation(address=thread, user="guest", via=Via.BUTTON, line="deny 7")
    ]


async def test_buttons_stay_until_a_reply_spends_them(sandbox):
    post = await sandbox.adapter.send(at("staff"), Post(key="k", text="May I?", buttons=BUTTONS))
    await sandbox.post("press", entry=post, button=0)
    assert len((await sandbox.seen_by())[0]["buttons"]) == 2

    sandbox.gateway.reply = Reply("Approved.", spends_buttons=True)
    await sandbox.post("press", entry=post, button=0)

    assert (await sandbox.seen_by())[0]["buttons"] == []
    assert (await sandbox.post("press", entry=post, button=0)).status == 400


@pytest.mark.parametrize(
    ("name", "body"),
    [("press", {"button": 0}), ("submit", {"values": {"persona": "New"}}), ("dismiss", {})],
)
async def test_a_private_reply_works_only_for_its_person(sandbox, name, body):
    sandbox.gateway.reply = Reply("Sure?", BUTTONS, FORM)
    entry = await sandbox.send("/bulkhead profile edit", "admin")

    forbidden = await sandbox.post(name, "member", entry=entry, **body)
    missing = await sandbox.post(name, "member", entry="0", **body)

    assert (await sandbox.post(name, "admin", entry=entry, **body)).status == 200
    assert (forbidden.status, await forbidden.json()) == (400, await missing.json())


async def test_a_form_is_submitted_once_with_only_its_own_fields(sandbox):
    sandbox.gateway.reply = Reply("", form=FORM)
    entry = await sandbox.send("/bulkhead profile edit")
    values = {"persona": "New", "model": "other"}

    await sandbox.post("submit", entry=entry, values=values)
    await sandbox.post("submit", entry=entry, values=values)

    _, submitted = sandbox.gateway.invocations
    assert (submitted.via, submitted.line) == (Via.FORM, FORM.action)
    assert submitted.values == {"persona": "New"}


@pytest.mark.parametrize("values", [{}, {"persona": " "}, {"persona": "far too long"}])
async def test_a_badly_filled_form_stays_open(sandbox, values):
    sandbox.gateway.reply = Reply("", form=FORM)
    entry = await sandbox.send("/bulkhead profile edit")

    response = await sandbox.post("submit", entry=entry, values=values)

    assert "Persona" in (await response.json())["error"]
    assert (await sandbox.seen_by())[0]["form"]["title"] == "Edit support"


async def test_only_a_private_reply_can_be_dismissed(sandbox):
    message = await sandbox.send("hello")
    reply = await sandbox.send("/bulkhead help")

    await sandbox.post("dismiss", entry=reply)
    await sandbox.post("dismiss", entry=message)

    assert [entry["id"] for entry in await sandbox.seen_by()] == [message]


async def test_the_gateway_is_asked_only_about_options_that_it_completes(sandbox):
    async def suggestions(option):
        body = {"channel": "staff", "verb": "bind", "option": option, "typed": "su"}
        return (await (await sandbox.post("complete", **body)).json())["result"]

    assert await suggestions("profile") == ["support"]
    assert await suggestions("per") == []
    (asked,) = sandbox.gateway.invocations
    assert (asked.user, asked.line, asked.values) == ("member", "bind", {"profile": "su"})


async def test_a_message_that_has_no_form_cannot_be_submitted(sandbox):
    response = await sandbox.post("submit", entry=await sandbox.send("hello"), values={})

    assert (await response.json())["error"] == "That form is gone."
    assert not sandbox.gateway.invocations


async def test_a_reset_runs_only_what_the_tour_names_and_nobody_sees_it(sandbox):
    labels = [step.label for step in TOUR]
    await sandbox.post("reset", "guest", step=labels.index("Ask with no binding"))

    for step in (0, len(TOUR), labels.index("Ask with no binding") - len(TOUR)):
        assert (await sandbox.post("reset", step=step)).status == 400

    assert sandbox.gateway.invocations == [
        Invocation(address=at("random"), user="admin", via=Via.SLASH, line="inherit confirm=yes")
    ]
    assert await sandbox.seen_by("admin") == []
