"""A git repository's default branch. Nothing is checked out, so no hook or filter can run."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote, urlsplit

from bulkhead.gateway.features.knowledge.sources.source import (
    Fetched,
    Listed,
    SourceDown,
    check_size,
    may_be_a_document,
    printable,
)
from bulkhead.gateway.services.confinement.own_files import own_files
from bulkhead.gateway.services.confinement.permits import CannotConfine, Permit
from bulkhead.gateway.services.confinement.starting import run

_SECONDS = 600
_ORDINARY_FILES = ("100644", "100755")
"""Neither a link nor a submodule."""
_HOSTS_WITH_PAGES = ("github.com", "gitlab.com")
_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTPS_PROXY", "NO_PROXY")
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "credential.helper": "",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ALLOW_PROTOCOL": "https:http:file",
}


class Repository:
    def __init__(self, location: str, scratch: Path) -> None:
        """`scratch` is an empty folder, which the caller removes."""
        self._location, self._scratch = location, scratch
        self._is_local = location.startswith("/")

    async def list(self, known: Mapping[str, str]) -> Sequence[Listed]:
        """Only the newest commit's names are cloned, and then the files that have changed."""
        url = Path(self._location).as_uri() if self._is_local else self._location
        lean = ("--bare", "--depth=1", "--filter=blob:none", "--no-tags", "--template=")
        await self._git("clone", *lean, "--", url, "copy")
        listing = []
        for entry in (await self._in_copy("ls-tree", "-rz", "HEAD")).split(b"\0")[:-1]:
            facts, _, path = os.fsdecode(entry).partition("\t")
            mode, _, blob = facts.split()
            if mode in _ORDINARY_FILES and may_be_a_document(path):
                listing.append(Listed(printable(path), blob, self._link(path)))
        if changed := [each.stamp for each in listing if known.get(each.name) != each.stamp]:
            await self._download(changed)
        return listing

    async def fetch(self, listed: Listed, known_stamp: str) -> Fetched:
        check_size(int(await self._in_copy("cat-file", "-s", listed.stamp)))
        content = await self._in_copy("cat-file", "blob", listed.stamp)
        return Fetched(listed.name, content, listed.stamp)

    async def _download(self, blobs: Sequence[str]) -> None:
        """In one request, where git would make one for each as it is read."""
        only_these = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--filter=blob:none")
        wanted = "".join(f"{blob}\n" for blob in blobs).encode()
        await self._in_copy(*only_these, "--no-tags", "--stdin", "origin", given=wanted)

    def _link(self, path: str) -> str | None:
        if urlsplit(self._location).hostname not in _HOSTS_WITH_PAGES:
            return None
        project = self._location.rstrip("/").removesuffix(".git")
        return f"{project}/blob/HEAD/{quote(os.fsencode(path))}"

    async def _in_copy(self, *arguments: str, given: bytes = b"") -> bytes:
        return await self._git("--git-dir=copy", *arguments, given=given)

    async def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        search_path = os.environ.get("PATH", os.defpath)
        git = shutil.which("git", path=search_path)
        if git is None:
            raise SourceDown("git is not installed")
        local = [Path(self._location)] if self._is_local else []
        permit = Permit(
            read=[*own_files([git], search_path), *local],
            write=[self._scratch],
            network=not local,
            subprocesses=True,
        )
        env = {name: os.environ[name] for name in _PROXIES if name in os.environ}
        env |= _ENVIRONMENT | {"PATH": search_path, "HOME": str(self._scratch)}
        settings = [word for name, value in _SETTINGS.items() for word in ("-c", f"{name}={value}")]
        command = [git, *settings, *arguments]
        try:
            done = await run(
                command, permit, seconds=_SECONDS, given=given, folder=self._scratch, env=env
            )
        except TimeoutError:
            raise SourceDown("git took too long") from None
        except CannotConfine as problem:
            raise SourceDown(f"git runs confined, and {problem}") from None
        if done.status:
            raise SourceDown("git could not read the repository, or it needs a sign-in")
        return done.output
