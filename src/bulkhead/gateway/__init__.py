"""Storage, turns, commands and the server. docs/architecture.md shows the layers."""
