"""The built-in tools of the installed features, and the engine's own."""

from collections.abc import Sequence

from bulkhead.gateway.contracts.tools import Content
from bulkhead.gateway.engine.tools.built_in import built_in_tools
from bulkhead.gateway.features.installed import FEATURES

TOOLS = built_in_tools(FEATURES)
UNREPORTED_READS = tuple(name for name, tool in TOOLS.items() if tool.content is Content.UNREPORTED)
"""A run's report does not say what these showed it."""
TABLES_READ_UNREPORTED = {
    table
    for tool in TOOLS.values()
    if isinstance(tool.peoples_rows, Sequence)
    for table in tool.peoples_rows
}
"""The tables that those tools show."""
