"""The queries on the core tables, a module for each subject."""
