"""Queries for looking at much at once. Each takes a fixed number of statements."""
