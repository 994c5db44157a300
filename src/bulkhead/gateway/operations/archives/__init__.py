"""Archives and backups as files: writing them, checking them and loading them."""
