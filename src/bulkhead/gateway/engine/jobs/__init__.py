"""Periodic work: the one runner, and what a feature's job is handed."""
