"""Turns a file's bytes into what a model can be given."""
