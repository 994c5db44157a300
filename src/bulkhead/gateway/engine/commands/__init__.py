"""Runs commands, and has those that steer a conversation."""
