"""Commands, from chat or the shell, and the tenant file."""
