"""Binding places to profiles and compartments."""
