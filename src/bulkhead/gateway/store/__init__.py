"""The database. SQLAlchemy stays in here, and tenant data is reached only through a handle."""
