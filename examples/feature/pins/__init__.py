"""Pins: short notes that people leave for a compartment, and that its assistants can read."""
