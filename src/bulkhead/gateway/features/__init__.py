"""A folder for each feature. None imports another, or the engine."""
