"""Asks Ollama for a model's window. It never refuses a long prompt, but drops the start of it."""

from typing import Any
from urllib.parse import urlsplit

import structlog

log = structlog.get_logger()

_PORT = 11434
_USUAL_WINDOW = 4_096
_LOADING_SECONDS = 60


def is_local_ollama(provider: str, base_url: str, name: str) -> bool:
    """Its cloud models have their full windows, and do refuse."""
    url = urlsplit(base_url)
    is_cloud = url.hostname == "ollama.com" or name.endswith(("-cloud", ":cloud"))
    return (provider == "ollama" or url.port == _PORT) and not is_cloud


async def window_of(client: Any, base_url: str, name: str) -> int:
    """Only a model that is loaded has one, and a request with no prompt loads it."""
    api = base_url.rstrip("/").removesuffix("/v1") + "/api"
    client = client.with_options(max_retries=0, timeout=_LOADING_SECONDS)
    try:
        await client.post(f"{api}/generate", cast_to=object, body={"model": name, "stream": False})
        running = await client.get(f"{api}/ps", cast_to=object)
        windows = {each["name"].lower(): each.get("context_length") for each in running["models"]}
        window = windows.get(name.lower()) or windows.get(f"{name.lower()}:latest")
        return int(window or _USUAL_WINDOW)
    except Exception as error:  # A proxy may answer anything. The smallest window is safe.
        log.warning("Ollama did not tell its window", model=name, error=type(error).__name__)
        return _USUAL_WINDOW
