"""`bulkhead verify`: plants canaries in a scratch copy, and looks for them from every place."""
