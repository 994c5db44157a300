"""Discord, through discord.py. `adapter` serves; `setup` is for `init` and `doctor`."""
