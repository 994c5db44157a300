"""Decides what a model is shown."""
