"""How a feature declares itself, and the narrow contexts that it is given."""
