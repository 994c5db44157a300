"""What a feature must say of a tool, and how its periodic work is run."""

import asyncio
from dataclasses import fields, replace

import pytest

from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.contracts.jobs import Pace
from bulkhead.gateway.contracts.tools import ToolSpec
from bulkhead.gateway.engine.jobs.runner import repeat
from bulkhead.gateway.engine.tools.built_in import built_in_tools
from bulkhead.gateway.operations.tools import TOOLS


@pytest.mark.parametrize(
    "left_out", ["default_right", "offered", "content", "probe", "peoples_rows"]
)
def test_a_tool_cannot_be_declared_without_it(left_out):
    said = {each.name: getattr(TOOLS["file_read"], each.name) for each in fields(ToolSpec)}
    del said[left_out]

    with pytest.raises(TypeError, match=left_out):
        ToolSpec(**said)


def test_a_feature_cannot_take_the_name_of_another_tool():
    impostor = replace(TOOLS["file_read"], name="consult")

    with pytest.raises(ValueError, match="consult"):
        built_in_tools([Feature(name="impostor", tools=[impostor])])


async def test_periodic_work_goes_on_after_a_failure():
    rounds = asyncio.Queue()

    async def fail():
        rounds.put_nowait("began")
        raise RuntimeError

    running = asyncio.create_task(repeat("failing", Pace(every=0), fail))
    async with asyncio.timeout(10):
        assert [await rounds.get(), await rounds.get()] == ["began", "began"]
    running.cancel()
