"""Results, schemas and names as the MCP specification allows them, and as providers take them."""

import json

from mcp.types import CallToolResult, TextContent

from tests.e2e.tools.steps import client, define, press, requests, results, slack_only
from tests.rig import tool_call

pytestmark = slack_only

LONG = "manage_the_subscriptions_of_one_customer_in_the_billing_account"


def offered(turn):
    return {tool["function"]["name"]: tool["function"] for tool in turn.prompts[0].body["tools"]}


async def test_structured_content_beside_a_summary_reaches_the_model(world, member, tracker):
    async def search() -> CallToolResult:
        summary = TextContent(type="text", text="Found 1 ticket.")
        return CallToolResult(content=[summary], structured_content={"tickets": ["T-77"]})

    tracker.server.tool()(search)
    steps = tool_call("tracker_search"), tool_call("tracker_lookup", ticket="T-1")

    turn = await world.ask(member, await client(world, "acme"), "", *steps)

    assert results(turn) == ['Found 1 ticket.\n{"tickets": ["T-77"]}', "lookup of T-1 went well"]


async def test_a_choice_at_the_top_of_a_schema_is_kept_from_the_provider(world, member, tracker):
    ticket, order = ({name: {"type": "string"}} for name in ("ticket", "order"))
    tracker.server._tool_manager.get_tool("lookup").parameters = {
        "type": "object",
        "oneOf": [{"properties": each, "required": [*each]} for each in (ticket, order)],
    }
    steps = tool_call("tracker_lookup"), tool_call("tracker_lookup", ticket="T-1")

    turn = await world.ask(member, await client(world, "acme"), "", *steps)

    schema = offered(turn)["tracker_lookup"]["parameters"]
    assert not {"anyOf", "oneOf", "allOf"} & schema.keys()
    assert schema["properties"] == ticket | order
    assert "Bad arguments" in results(turn)[0] and tracker.tickets("lookup") == ["T-1"]


async def test_long_names_stay_apart_and_are_ruled_on_whole(world, member, tracker):
    for verb, tool in {"delete": "wipe", "cancel": "refund", "read": "lookup"}.items():
        tracker.server.tool(f"{LONG}_{verb}", description=verb)(getattr(tracker, tool))
    rules = {"tracker_*": "allow", "*_delete": "deny", "*_cancel": "ask"}
    lines = [f"tools.{json.dumps(rule)} = '{right}'" for rule, right in rules.items()]
    define(world, tracker, profile="\n".join(["[profiles.ops]", 'persona = "Ops."', *lines]))
    room = await client(world, "acme")

    tools = offered(await world.ask(member, room))
    names = {tool["description"]: name for name, tool in tools.items() if "manage" in name}
    assert names.keys() == {"cancel", "read"} and max(map(len, tools)) <= 64

    steps = [tool_call(names[verb], ticket="T-1") for verb in ("read", "cancel")]
    await world.send(member, room, "", *steps)
    (request,) = requests(world)
    assert f"tracker_{LONG}_cancel" in request.text and not tracker.tickets("refund")
    await press(world, member, request, "Approve")
    assert [tool for tool, _, _ in tracker.uses] == ["lookup", "refund"]
