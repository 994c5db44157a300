"""Spend and caps, as people see and set them."""
