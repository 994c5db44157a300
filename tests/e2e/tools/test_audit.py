from bulkhead.gateway.features.audit.reading import as_json_line
from tests.databases import on_postgres_too
from tests.e2e.tools.steps import client, press, requests, slack_only
from tests.rig import tool_call

pytestmark = slack_only


@on_postgres_too
async def test_rulings_approvals_and_secret_use_are_recorded_without_words(world, member, tracker):
    room = await client(world, "acme")
    invented, refund = tool_call("juniper_berries"), tool_call("tracker_refund", ticket="juniper")
    await world.send(member, room, "", invented, refund)

    await press(world, world.admin, requests(world)[0], "Approve")

    entries = world.audit(trace=world.audit(kind="routing")[0].trace)
    assert [(entry.actor.rpartition("/")[2], entry.action) for entry in entries] == [
        (member.id, "bound"),
        (member.id, "tool.deny"),
        (member.id, "tool.ask"),
        (world.admin.id, "approval.approved"),
        (member.id, "tool.ask"),
        (member.id, "secret.use"),
    ]
    assert entries[-1].details == {"secret": "TRACKER_TOKEN", "by": "tracker_refund"}
    written = "".join(map(as_json_line, world.audit()))
    assert "juniper" not in written and "acme-token" not in written
