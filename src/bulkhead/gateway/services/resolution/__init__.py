"""Loads the facts, calls the resolver, and makes what a first use needs."""
