"""The way of a message: intake, commands, turns, prompt, agent, tools and delivery."""
