"""Reading, applying and writing a tenant file."""
