"""Personas, models and teams."""
