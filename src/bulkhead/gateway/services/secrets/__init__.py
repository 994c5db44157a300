"""Sealing and opening what must not be stored in the clear."""
