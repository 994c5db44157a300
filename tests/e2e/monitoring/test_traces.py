"""Traces reach a collector with ids, and with nothing that anybody wrote."""

import asyncio
from functools import partial

from opentelemetry import trace

from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.base.tracing import open_tracer
from tests.collector import details
from tests.e2e import world as worlds
from tests.e2e.tools.steps import client, key_of, results, slack_only
from tests.rig import Answer, Failure, tool_call


@slack_only
async def test_a_turn_has_its_calls_as_children_and_none_holds_content(
    world, member, tracker, collector, monkeypatch
):
    tracer = open_tracer()
    monkeypatch.setattr(worlds, "Gateway", partial(Gateway, tracer=tracer))
    await world.restart()
    room = await client(world, "acme")
    steps = tool_call("tracker_lookup", ticket="hush-1"), tool_call("hush_made_up")
    served = await world.send(member, room, "hush", *steps, Answer("hush", usage=(70, 7)))
    assert results(served)[0] == "lookup of hush-1 went well"
    await world.send(member, room, "hush", Failure(400, "hush, it failed"))
    await world.stop()
    await asyncio.to_thread(tracer.close)

    answered, failed = [span for span in collector.spans if not span.parent_span_id]
    calls = [span for span in collector.spans if span.parent_span_id == answered.span_id]
    assert [span.name for span in calls] == [*["model_call", "tool_call"] * 2, "model_call"]
    assert details(answered)["bulkhead.outcome"] == "answered"
    assert details(answered)["bulkhead.compartment"] == key_of(world, "acme").id
    assert details(calls[1]) == {"gen_ai.tool.name": "tracker_lookup", "bulkhead.outcome": "ok"}
    assert details(calls[4])["gen_ai.usage.input_tokens"] == 70
    assert details(collector.batches[0].resource)["service.name"] == "bulkhead"
    refused = collector.spans[-1]
    assert refused.parent_span_id == failed.span_id and "error.type" in details(refused)
    assert failed.status.code == refused.status.code == refused.status.STATUS_CODE_ERROR

    for text in ("hush", "acme", member.id, member.name, room.id, "You run the tracker"):
        assert text.encode() not in collector.received
    assert {span.name for span in collector.spans} == {"turn", "model_call", "tool_call"}
    assert isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)
