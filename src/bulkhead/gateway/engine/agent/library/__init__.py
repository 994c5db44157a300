"""All that imports pydantic-ai. It is slow to load, so only `Models` imports this, when it must."""
