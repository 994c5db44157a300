"""Turns each platform into the same events and calls. Imports only `routing`."""
