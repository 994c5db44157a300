"""Every Python in the workbench imports this as it starts. The gateway never does."""

import shutil


def _leave_attributes(source: object, target: object, *, follow_symlinks: bool = True) -> None:
    """No file's mode or times can be changed here, and a copy must not fail for that."""


for _name in "copymode", "copystat":
    setattr(shutil, _name, _leave_attributes)
