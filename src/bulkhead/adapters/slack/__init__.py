"""Slack, over Socket Mode or HTTP. `adapter` serves its workspaces and `setup` prepares the app."""
