"""Connections to MCP servers, each with one compartment's credentials."""
