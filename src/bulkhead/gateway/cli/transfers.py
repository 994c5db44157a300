"""What the commands that write and read archives and backups share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import Progress as Bar

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.cli.session import fail
from bulkhead.gateway.operations.archives.zip_reading import BadZip, ZipReader, zip_reader
from bulkhead.gateway.operations.archives.zip_writing import Progress


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done, total: None
        return
    with Bar(console=console, transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def reading(file: Path) -> Iterator[ZipReader]:
    try:
        with zip_reader(file.expanduser()) as reader:
            yield reader
    except BadZip as error:
        fail(f"{file} {error}. Nothing was changed.")


def destination(out: Path, settings: Settings, *, force: bool) -> Path:
    out = out.expanduser()
    if out.resolve().is_relative_to(settings.home.resolve()):
        fail(f"Choose a file outside {settings.home}: that folder must hold nothing once erased.")
    if out.is_file() and not force:
        fail(f"{out} is already there. Choose another name, or add --force to replace it.")
    return out
