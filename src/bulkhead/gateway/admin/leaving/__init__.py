"""Winding down and erasing."""
