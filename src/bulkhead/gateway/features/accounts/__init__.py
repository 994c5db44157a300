"""A person's accounts: linking two, and accepting a private channel as a door."""
