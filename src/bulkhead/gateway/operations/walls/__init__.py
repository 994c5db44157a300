"""Every deliberate opening of a compartment."""
