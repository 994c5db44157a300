"""Takes a turn's posts to the platform, each once."""
