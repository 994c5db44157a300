"""Deleting for good: whole compartments and tenants, one person, or what has grown old."""
