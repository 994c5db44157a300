"""Turns a compartment's rows into the records of an archive, and back."""
