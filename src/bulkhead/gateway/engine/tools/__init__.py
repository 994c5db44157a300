"""A turn's tool calls: what is offered, the way through the gate, and the built-in tools."""
