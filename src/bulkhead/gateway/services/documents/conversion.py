"""Runs the confined converter, and hands it one document after another."""

import asyncio
import json
import os
import site
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path

from bulkhead.gateway.services.confinement.own_files import own_files
from bulkhead.gateway.services.confinement.permits import CannotConfine, Permit
from bulkhead.gateway.services.confinement.starting import confined
from bulkhead.gateway.services.documents import ocr
from bulkhead.gateway.services.documents.document import Unreadable

_PROGRAM = Path(__file__).with_name("converter.py")
_SECONDS = 120
_MEMORY_BYTES = 2 << 30
# The limit is on address space, of which each thread and each arena reserves much.
_ENVIRONMENT = {"MALLOC_ARENA_MAX": "2", "TOKIO_WORKER_THREADS": "2", "RAYON_NUM_THREADS": "2"}
_JSON_BYTES_OF_A_CHARACTER = 12
_BYTES_BESIDE_THE_TEXT = 100_000


class Converter:
    """It starts when it is first needed, and again after a document that ended it."""

    def __init__(self, most_characters: int) -> None:
        self._most_characters = most_characters
        self._process: Process | None = None
        self._in_use = asyncio.Lock()

    async def convert(self, content: bytes, kind: str) -> tuple[str, str]:
        """The title, which may be empty, and the text. Raises `Unreadable`."""
        async with self._in_use:
            try:
                answer = await asyncio.wait_for(self._ask(content, kind), _SECONDS)
            except CannotConfine as problem:
                raise Unreadable(f"a confined program has to read it, and {problem}") from None
            except TimeoutError:
                raise Unreadable(f"it took more than {_SECONDS:g} seconds to read") from None
            except (ConnectionError, ValueError):
                raise Unreadable("it is damaged, or takes too much memory to read") from None
        if "problem" in answer:
            raise Unreadable(answer["problem"])
        return answer["title"], answer["text"]

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _ask(self, content: bytes, kind: str) -> dict[str, str]:
        process = self._process = self._process or await self._start()
        assert process.stdin and process.stdout
        request = {"kind": kind, "size": len(content), "most_characters": self._most_characters}
        try:
            process.stdin.write(json.dumps(request).encode() + b"\n" + content)
            await process.stdin.drain()
            return dict(json.loads(await process.stdout.readline()))
        except BaseException:
            await self.stop()  # Or a late answer would pass for the next document's.
            raise

    async def _start(self) -> Process:
        return await asyncio.create_subprocess_exec(
            *await asyncio.to_thread(_confined_command),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            cwd="/",
            env=_ENVIRONMENT,
            start_new_session=True,
            limit=self._most_characters * _JSON_BYTES_OF_A_CHARACTER + _BYTES_BESIDE_THE_TEXT,
        )


def _confined_command() -> list[str]:
    command = [sys.executable, "-P", str(_PROGRAM), *map(str, ocr.installed_languages())]
    installed_for_user = Path(site.getusersitepackages())
    own = [*own_files(command, os.defpath), installed_for_user]
    return confined(command, Permit(read=own, memory_bytes=_MEMORY_BYTES))
