"""A new client in one step. A template draws on several features, so none can own it."""
