"""People put quotes around a value that needs none, and their keyboards curl them."""


def unquoted(typed: str) -> str:
    return typed.strip("`\"'“”‘’ ")
