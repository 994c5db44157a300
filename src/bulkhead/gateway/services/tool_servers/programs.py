"""A tool server that is a program: what it may reach, and how it is started."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory, gettempdir

from bulkhead.gateway.base.settings import ENV_FILE
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.services.confinement.own_files import files_named, own_files, script_folders
from bulkhead.gateway.services.confinement.paths import is_within
from bulkhead.gateway.services.confinement.permits import CannotConfine, Permit
from bulkhead.gateway.services.confinement.starting import confined, obstacle
from bulkhead.gateway.services.confinement.system_files import system_files
from bulkhead.gateway.services.tool_servers.credentials import ServerCredentials, Unavailable
from bulkhead.gateway.services.tool_servers.program_caches import open_cache

_FOLDER_PREFIX = "bulkhead-tool-"


@dataclass(frozen=True, slots=True)
class Launch:
    command: list[str]
    env: Mapping[str, str]


def working_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix=_FOLDER_PREFIX)


def prepare(credentials: ServerCredentials, home: Path, folder: Path) -> Launch:
    """Raises `Unavailable`. It looks at the disk, so call it in a thread."""
    server = credentials.server
    assert server.command
    search_path = credentials.env.get("PATH", os.environ.get("PATH", os.defpath))
    if which(server.command[0], path=search_path) is None:
        raise Unavailable("its program cannot be started")
    cache = open_cache(home, credentials.compartment, credentials.name)
    env = {
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "XDG_CACHE_HOME": str(cache),
        "npm_config_cache": str(cache / "npm"),
        "UV_PYTHON_INSTALL_DIR": str(cache / "python"),
        **credentials.env,
    }
    if server.unconfined:
        return Launch(server.command, env)
    if reason := obstacle():
        raise Unavailable(f"{reason}, and the server is not marked `unconfined = true`")
    try:
        # As written: a compartment's variable in an argument must not open a file.
        as_written = server.model_copy(update={"command": credentials.command_as_written})
        permit = permit_for(as_written, home, [folder, cache], search_path)
        env["PATH"] = _readable_part(search_path, permit)
        return Launch(confined(server.command, permit), env)
    except CannotConfine as problem:
        raise Unavailable(str(problem)) from None


def permit_for(server: ToolServer, home: Path, folders: Sequence[Path], search_path: str) -> Permit:
    """Raises `CannotConfine`. `folders` are the compartment's own, which it may write."""
    assert server.command
    read, write = [Path(each) for each in server.read], [Path(each) for each in server.write]
    private = [home.resolve(), ENV_FILE.resolve()]
    private += Path(gettempdir()).resolve().glob(f"{_FOLDER_PREFIX}*")
    for path in (*read, *write):
        if is_within(path.resolve(), private):
            raise CannotConfine(f"it may not be granted `{path}`, which is Bulkhead’s own")
    # A file that it can rewrite must not decide what else it reads.
    rewritable = {str(file) for file in files_named(server.command) if is_within(file, write)}
    fixed = [word for word in server.command if word.rpartition("=")[2] not in rewritable]
    own = own_files(fixed, search_path) if fixed[:1] == server.command[:1] else []
    return Permit(
        read=[*own, *read],
        write=[*folders, *write],
        listed=script_folders(fixed),
        private=private,
        network=True,
        subprocesses=True,
    )


def _readable_part(search_path: str, permit: Permit) -> str:
    """A program that looks for another, as `uvx` does for Python, would stop at a closed one."""
    readable = [path.resolve() for path in (*system_files(), *permit.read, *permit.write)]
    programs = [path for path in permit.read if os.access(path, os.X_OK) and path.is_file()]
    holding_one = {program.parent.resolve() for program in programs}
    return os.pathsep.join(
        entry
        for entry in search_path.split(os.pathsep)
        if is_within(Path(entry).resolve(), readable) or Path(entry).resolve() in holding_one
    )
