"""The keys that seal secrets. They are in a file of their own, apart from the database."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, ValidationError

from bulkhead.gateway.db.handle import new_id
from bulkhead.gateway.services.secrets import cipher

_NONCE_BYTES = 12


class KeyProblem(Exception):
    """Its text is for the operator, and holds no secret."""


class _Keys(BaseModel):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")

    current: str = ""
    keys: dict[str, bytes] = {}


class Keyring:
    """It reads its file at each use, so a running server follows a rotation. Its calls block."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / "keys.json"

    def seal(self, value: str, owner: str) -> tuple[str, bytes]:
        """The key's id and the sealed value, which opens for `owner` alone."""
        ring = self._read()
        if not ring.current:
            with self._editing() as ring:
                if not ring.current:  # Another process may have come first.
                    _add_key(ring)
        nonce = os.urandom(_NONCE_BYTES)
        key = ring.keys[ring.current]
        return ring.current, nonce + cipher.encrypt(key, nonce, value.encode(), owner.encode())

    def open(self, key_id: str, sealed: bytes, owner: str) -> str:
        key = self._read().keys.get(key_id)
        if key is None:
            raise KeyProblem(f"key {key_id} is not in {self.path}")
        nonce, rest = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
        try:
            return cipher.decrypt(key, nonce, rest, owner.encode()).decode()
        except ValueError:
            raise KeyProblem("it was changed, or sealed for another owner") from None

    def ids(self) -> set[str]:
        return set(self._read().keys)

    def add_key(self) -> str:
        """From now on it seals everything. The older keys still open what they sealed."""
        with self._editing() as ring:
            _add_key(ring)
        return ring.current

    def retire(self, in_use: Collection[str]) -> list[str]:
        with self._editing() as ring:
            unused = [key for key in ring.keys if key != ring.current and key not in in_use]
            for key in unused:
                del ring.keys[key]
        return unused

    def _read(self) -> _Keys:
        try:
            ring = _Keys.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return _Keys()
        except OSError as error:
            raise KeyProblem(f"{self.path} cannot be read: {error.strerror}") from None
        except ValidationError:
            ring = None
        if ring is None or (ring.keys and ring.current not in ring.keys):
            raise KeyProblem(f"{self.path} is damaged: put it back from a backup")
        return ring

    @contextmanager
    def _editing(self) -> Iterator[_Keys]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock")):
                ring = self._read()
                yield ring
                self._write(ring)
        except OSError as error:
            raise KeyProblem(f"{self.path} cannot be written: {error.strerror}") from None

    def _write(self, ring: _Keys) -> None:
        """Whole or not at all, for its owner's eyes alone, and on disk before any row needs it."""
        with NamedTemporaryFile("w", dir=self.path.parent, delete=False) as new:
            new.write(ring.model_dump_json(indent=2))
            new.flush()
            os.fsync(new.fileno())
        Path(new.name).replace(self.path)
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _add_key(ring: _Keys) -> None:
    ring.current = new_id()[:8]
    ring.keys[ring.current] = os.urandom(cipher.KEY_BYTES)
