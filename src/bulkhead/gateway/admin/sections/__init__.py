"""Applying a tenant file, with a module for each kind of section."""
