"""The built-in tools: those that features declare, and the engine's own."""

from collections.abc import Iterable, Mapping
from functools import cache

from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.contracts.tools import Arguments, ToolDeclaration
from bulkhead.gateway.engine.agent.protocol import Tool
from bulkhead.gateway.engine.tools.channel import READ_CHANNEL
from bulkhead.gateway.engine.tools.consult import CONSULT_TOOL
from bulkhead.gateway.engine.tools.results import RESULT_READ

BuiltInTools = Mapping[str, ToolDeclaration]


def built_in_tools(features: Iterable[Feature]) -> BuiltInTools:
    declared = [tool for feature in features for tool in feature.tools]
    tools: dict[str, ToolDeclaration] = {}
    for tool in (*declared, READ_CHANNEL, RESULT_READ, CONSULT_TOOL):
        if tools.setdefault(tool.name, tool) is not tool:
            raise ValueError(f"two tools are named {tool.name}")
    return tools


@cache
def declare(name: str, arguments: type[Arguments]) -> Tool:
    schema = arguments.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        del part["title"]  # It only repeats the name, in every prompt.
    return Tool(name, " ".join(schema.pop("description").split()), schema)
