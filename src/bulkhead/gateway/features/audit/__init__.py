"""Reading the audit record, and following a run."""
