"""Long-term memory, recall, and the one builder of what a model sees."""
