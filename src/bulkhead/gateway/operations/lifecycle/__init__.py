"""Naming, suspending and offboarding a compartment, a person, a space or a tenant."""
