"""Opens the database, and makes handles for any tenant. No feature may import it."""
