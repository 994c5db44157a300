"""Puts a gateway together from its settings, runs it, and stops it."""
