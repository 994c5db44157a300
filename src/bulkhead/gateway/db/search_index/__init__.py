"""The search index: how text becomes terms, and the queries that keep and read them."""
