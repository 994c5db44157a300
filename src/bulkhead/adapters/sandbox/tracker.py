"""The demo's tool server: three tickets, over MCP on standard input and output.

Each compartment gets a process of its own, so a refund in one is not seen in another.
"""

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("tracker")
tickets = {
    "T-1": "open: the invoice for March was charged twice, 40 EUR",
    "T-2": "open: the export button does nothing",
    "T-3": "closed: a question about opening hours",
}


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def lookup(ticket: str) -> str:
    """Look up a ticket by its number, such as T-1."""
    return f"{ticket} is {tickets.get(ticket, 'not a ticket; there are ' + ', '.join(tickets))}."


@server.tool()
def refund(ticket: str) -> str:
    """Refund what a ticket is about, and close it."""
    if not tickets.get(ticket, "").startswith("open"):
        return f"{ticket} is not an open ticket, so nothing was refunded."
    tickets[ticket] = "closed: refunded"
    return f"{ticket} is refunded and closed."


if __name__ == "__main__":
    server.run()
