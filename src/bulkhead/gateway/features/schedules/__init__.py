"""Tasks that fall due at a time."""
