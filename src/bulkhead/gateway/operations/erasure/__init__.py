"""Erasing a leaver, and deleting what has outlived its use."""
