"""Decides who is served where. Pure: nothing here does I/O or reads the clock."""
