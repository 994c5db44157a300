"""Finds the files that make up a program, so that no setting has to name them."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

_BESIDE_BIN = ("bin", "lib", "lib64", "libexec", "include", "etc/npmrc", "pyvenv.cfg")
"""Not the whole prefix: `~/.local/bin` has the user's own data beside it."""
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts")
_FIRST_LINE_BYTES = 512


def own_files(command: Sequence[str], search_path: str) -> list[Path]:
    """Its executable as installed, and each file that an argument names by its whole path."""
    found = list(_executable(command[0], search_path, set()))
    for file in files_named(command[1:]):
        found += [file, *_code_beside(file.resolve())]
    return found


def files_named(arguments: Sequence[str]) -> list[Path]:
    values = [each.partition("=")[2] if each.startswith("-") else each for each in arguments]
    # Unlike `Path`, this takes a text that is too long for a name.
    return [Path(each) for each in values if each.startswith("/") and os.path.isfile(each)]  # noqa: PTH113


def script_folders(command: Sequence[str]) -> list[Path]:
    """Python lists a script's folder to import what is beside it."""
    return [file.resolve().parent for file in files_named(command) if file.suffix == ".py"]


def _executable(name: str, search_path: str, seen: set[str]) -> Iterator[Path]:
    found = shutil.which(name, path=search_path)
    if found is None or found in seen:
        return
    seen.add(found)
    real = Path(found).resolve()
    yield Path(found)
    yield from _code_beside(real)
    for folder in {Path(found).parent, real.parent}:
        yield from _installation(folder)
    for interpreter in _interpreters(real):
        yield from _executable(interpreter, search_path, seen)
    if real.name == "uvx":
        yield real.with_name("uv")


def _installation(folder: Path) -> Iterator[Path]:
    prefix = folder.parent
    if folder.name == "shims":  # Of a version manager, such as pyenv.
        yield prefix
    elif folder.name == "bin" and prefix != Path.home():
        yield from (prefix / part for part in _BESIDE_BIN)
        if (prefix / "conda-meta").is_dir() or (prefix / "release").is_file():  # Or Java's.
            yield prefix
        yield from _python_additions(prefix)


def _python_additions(prefix: Path) -> Iterator[Path]:
    """A virtual environment's base, and the sources of packages that are installed as editable."""
    for line in _lines(prefix / "pyvenv.cfg"):
        key, _, value = line.partition("=")
        if key.strip() == "home":
            yield from (Path(value.strip()).parent / part for part in _BESIDE_BIN)
    for listing in prefix.glob("lib/python*/site-packages/*.pth"):
        yield from (Path(line) for line in _lines(listing) if line.startswith("/"))


def _code_beside(script: Path) -> Iterator[Path]:
    """What it may import. Its folder may be anybody's, so other files there are left out."""
    if script.suffix == ".py":
        yield from script.parent.glob("*.py")
        yield from (marker.parent for marker in script.parent.glob("*/__init__.py"))
    elif script.suffix in _JAVASCRIPT:
        yield from (file for kind in _JAVASCRIPT for file in script.parent.glob(f"*{kind}"))
        yield from (folder / "node_modules" for folder in script.parents)
        manifests = (folder / "package.json" for folder in script.parents)
        if manifest := next(filter(Path.is_file, manifests), None):
            yield manifest if Path.home().is_relative_to(manifest.parent) else manifest.parent


def _interpreters(script: Path) -> list[str]:
    """Both `env` and `node`, for a script that starts `#!/usr/bin/env node`."""
    try:
        with script.open("rb") as file:
            first = os.fsdecode(file.readline(_FIRST_LINE_BYTES))
    except OSError:
        return []
    return first[2:].split() if first.startswith("#!") else []


def _lines(file: Path) -> list[str]:
    try:
        return os.fsdecode(file.read_bytes()).splitlines()
    except OSError:
        return []
