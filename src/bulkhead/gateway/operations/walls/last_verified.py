"""Each tenant's last result of `verify`. It holds ids and no names, so erasure can leave it."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal

from pydantic import BaseModel, ValidationError

from bulkhead.routing.ids import CompartmentId, TenantId


class Verdict(StrEnum):
    """The worst first."""

    LEAKED = "leaked"
    """Something of its own was seen where it may not be, or it saw what it may not."""
    UNPROVEN = "unproven"
    """A probe could not be made, or a canary did not appear at home."""
    HELD = "held"
    NO_DOOR = "no_door"
    """No open place leads into it. Nothing of it was seen from any other."""


class Verified(BaseModel, frozen=True):
    version: Literal[1] = 1
    at: datetime
    verdict: Verdict
    """The tenant's: never `NO_DOOR`. It also covers places that have no compartment yet."""
    probes: int
    compartments: dict[CompartmentId, Verdict]
    """Personal ones too. Some may have been erased since, and newer ones are not here."""
    crossings: list[tuple[CompartmentId, CompartmentId]] = []
    """Leaks between two of these: whose canary it was, and where it was seen."""


def last_verified(home: Path, tenant: TenantId) -> Verified | None:
    """`None` if there is no result that this version can read."""
    try:
        return Verified.model_validate_json(_path(home, tenant).read_bytes())
    except (OSError, ValidationError):
        return None


def keep_verified(home: Path, tenant: TenantId, result: Verified) -> None:
    path = _path(home, tenant)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write(result.model_dump_json())
    Path(draft.name).replace(path)


def _path(home: Path, tenant: TenantId) -> Path:
    return home / "verified" / f"{tenant}.json"
