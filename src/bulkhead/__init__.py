"""One chat bot for many teams, with walls between what their assistants know and can do."""
