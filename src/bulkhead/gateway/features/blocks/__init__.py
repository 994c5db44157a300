"""Texts that several assistants hold at once."""
