"""Slack, over Socket Mode. `adapter` serves a workspace and `setup` prepares one."""
