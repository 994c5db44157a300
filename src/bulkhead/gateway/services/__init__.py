"""What the engine and several features share."""
