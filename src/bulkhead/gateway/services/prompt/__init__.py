"""The parts of a prompt, and how each is written for a model."""
