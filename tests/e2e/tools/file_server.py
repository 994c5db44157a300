"""An MCP server over standard input and output, with which a test looks at its walls."""

import os
from pathlib import Path

from mcp.server import MCPServer

server = MCPServer("files")


@server.tool()
def read(path: str) -> str:
    try:
        return Path(path).read_text(errors="replace")
    except OSError as error:
        return f"failed: {error.strerror}"


@server.tool()
def keep(text: str) -> str:
    """Writes the text in its working folder and in its cache, and names both files."""
    files = [Path.cwd() / "kept", Path(os.environ["XDG_CACHE_HOME"], "kept")]
    for file in files:
        file.write_text(text)
    return "\n".join(map(str, files))


if __name__ == "__main__":
    server.run()
