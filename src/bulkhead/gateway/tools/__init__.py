"""What tool calls stand on: the permission gate, secrets, and connections to tool servers."""
