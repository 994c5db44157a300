"""`bulkhead rehearse`: scenarios against a scratch copy of a tenant."""
