"""A compartment's own instructions, name and picture, on top of its profile."""
