"""Copies every row out of the database, and puts such a copy in its place."""
