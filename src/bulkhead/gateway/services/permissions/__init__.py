"""Which tools may be used, and who may approve a call."""
