"""Agent cores, the protocol that they follow, and the tools that they are offered."""
