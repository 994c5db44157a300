"""Writes tenant files: from the live set-up, a platform's channels, or another gateway."""
