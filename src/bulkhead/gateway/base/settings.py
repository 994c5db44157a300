"""The operator's settings, from the environment or a `.env` file."""

import io
import os
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
)
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bulkhead.adapters.installed import PLATFORMS, InstalledSettings
from bulkhead.adapters.spec import reveal as reveal
from bulkhead.adapters.wording import did_you_mean

ENV_FILE = Path(".env")
_PLATFORM_TOKEN = re.compile("|".join(rf"{spec.platform.name}_\w*TOKEN" for spec in PLATFORMS))


class SettingsError(Exception):
    """Its text names the setting or the line, and never holds a secret."""


def _host_and_port(address: str) -> str:
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise ValueError("write host:port, as in 127.0.0.1:8470")
    return address


def _web_address(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.query or url.fragment:
        raise ValueError("write a web address, as in https://bulkhead.example.com")
    return text.rstrip("/")


def _expanded(folder: Path) -> Path:
    try:
        folder = folder.expanduser()
    except RuntimeError:
        raise ValueError(f"{folder.parts[0]} is nobody's home: write the whole path") from None
    if folder.is_file():
        raise ValueError(f"it must be a folder, and {folder} is a file")
    return folder


def _by_model(value: str) -> BeforeValidator:
    def parse(text: object) -> object:
        if not isinstance(text, str):
            return text
        pairs = [pair.partition("=") for pair in text.split(",") if pair.strip()]
        if not all(model.strip() and given.strip() for model, _, given in pairs):
            raise ValueError(f"write MODEL={value}, with commas between")
        return {model.strip(): given.strip() for model, _, given in pairs}

    return BeforeValidator(parse)


def _with_addresses(keys: dict[str, SecretStr], info: ValidationInfo) -> dict[str, SecretStr]:
    # Addresses that are missing from `info` were invalid, and have an error of their own.
    if keys.keys() - info.data.get("model_urls", keys).keys():
        raise ValueError("it has a key for a model with no address in BULKHEAD_MODEL_URLS")
    return keys


_WebAddress = Annotated[str, AfterValidator(_web_address)]
_Lower = BeforeValidator(lambda text: text.strip().lower())


class Settings(BaseSettings, InstalledSettings):
    model_config = SettingsConfigDict(
        env_prefix="BULKHEAD_",
        env_ignore_empty=True,
        str_strip_whitespace=True,
        populate_by_name=True,
        use_attribute_docstrings=True,
        frozen=True,
    )

    home: Annotated[Path, AfterValidator(_expanded)] = Path("~/.bulkhead")
    """The folder for the SQLite file, and for the keys that encrypt secrets."""
    exports: Annotated[Path, AfterValidator(_expanded)] | None = None
    """The folder where `offboard` writes archives. Keep it outside `BULKHEAD_HOME`."""
    database_url: SecretStr | None = None
    """A `postgresql://` URL, to use PostgreSQL in place of SQLite."""
    http: Annotated[str, AfterValidator(_host_and_port)] = "127.0.0.1:8470"
    """Where `/healthz`, `/readyz`, `/metrics` and the sandbox listen."""
    public_url: _WebAddress | None = None
    """The address at which people's browsers reach `BULKHEAD_HTTP`. `connect` needs it."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _Lower] = "info"
    """`debug`, `info`, `warning` or `error`. Logs go to standard error, as JSON unless to a tty."""

    model: str | None = None
    """The model of profiles that name none, such as `anthropic:claude-sonnet-5-5`."""
    model_urls: Annotated[dict[str, _WebAddress], NoDecode, _by_model("URL")] = {}
    """Addresses of single models, as in `openai-chat:qwen3=http://127.0.0.1:8080/v1`."""
    model_keys: Annotated[
        dict[str, SecretStr], NoDecode, _by_model("KEY"), AfterValidator(_with_addresses)
    ] = {}
    """Their keys, as `MODEL=KEY`. No other key is sent to such an address."""
    agent: str | None = None
    """`module:factory`, to answer with your own agent core."""
    embeddings: str | None = None
    """`local`, `local:FOLDER` or `openai:MODEL`, to search by meaning as well as by keyword."""
    context_tokens: PositiveInt = 32_000
    """The most that a prompt may hold. A model known to have a small window gets less."""
    model_tokens: Annotated[dict[str, PositiveInt], NoDecode, _by_model("TOKENS")] = {}
    """The same for single models, as in `ollama:llama3.2=3000,openai:gpt-6.1-sol=100000`."""
    answer_tokens: PositiveInt = 8_000
    """The most that a model may write in one call, wherever a spending cap applies."""

    turn_seconds: PositiveFloat = 600
    """The longest that a turn may take."""
    stall_seconds: PositiveFloat = 120
    """How long a model may send nothing before it is tried again."""
    reasoning_seconds: PositiveFloat = 400
    """The same for a reasoning model that has not begun its answer, if this is longer."""
    queue_depth: PositiveInt = 200
    """How many messages may wait in one compartment."""
    stale_minutes: PositiveFloat = 30
    """A message that has waited this long gets a notice in place of an answer."""
    consolidate_minutes: float = Field(30, ge=0)
    """How long a compartment is idle before its memory is consolidated. 0 switches that off."""
    approval_minutes: PositiveFloat = 60
    """How long a request for approval waits."""
    tool_idle_seconds: PositiveFloat = 300
    """How long an unused connection to a tool server stays open."""
    file_quota_mb: PositiveFloat = 200
    """How many megabytes of files one compartment may keep, and separately of knowledge."""
    knowledge_sync_minutes: float = Field(60, ge=0)
    """How often a collection is synced with its source. With 0, only at first and on request."""
    code_seconds: PositiveFloat = 60
    """The longest that one `run_code` may take."""
    code_memory_mb: PositiveInt = 1_000
    """How many megabytes of memory it may use."""
    code_disk_mb: PositiveInt = 200
    """How many megabytes its folder may hold, and how many it may write."""

    front_only: bool = False
    """On PostgreSQL, `serve` leaves turns, schedules and consolidation to `worker` processes."""
    worker_http: Annotated[str, AfterValidator(_host_and_port)] | None = None
    """Where a `worker` serves `/healthz`, `/readyz` and `/metrics`. Unset, it serves nothing."""
    drain_seconds: float = Field(5, ge=0)
    """How long the turns under way may go on after TERM. Another process resumes the rest."""
    takeover_seconds: float = Field(10, ge=1)
    """On PostgreSQL, how long a process may be silent before another takes over its work."""

    @property
    def file_quota(self) -> int:
        return int(self.file_quota_mb * 1_000_000)

    @property
    def host(self) -> str:
        return split_address(self.http)[0]

    @property
    def port(self) -> int:
        return split_address(self.http)[1]


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def variable_of(field: str) -> str:
    alias = Settings.model_fields[field].validation_alias
    return alias if isinstance(alias, str) else f"BULKHEAD_{field.upper()}"


def load_settings() -> Settings:
    """The file goes into the environment, where model providers look for their own variables."""
    if ENV_FILE.is_file():
        written = dotenv_values(stream=io.StringIO(_read_env_file()), interpolate=False)
        for name, value in written.items():
            if value:  # A provider would take an empty base URL for an address.
                os.environ.setdefault(name, value)
    try:
        return Settings()
    except ValidationError as error:
        raise SettingsError("\n".join(map(_fault, error.errors()))) from None


def unknown_variables() -> list[str]:
    """A line about each variable that looks like a setting and is none."""
    known = [variable_of(field) for field in Settings.model_fields]
    others = [name for name in sorted(os.environ) if name.upper() not in known]
    slips = [name for name in others if name.upper().startswith("BULKHEAD_")]
    # Other programs have tokens too, so one counts as a slip only when we were given none.
    if not any(os.environ.get(name) for name in filter(_PLATFORM_TOKEN.fullmatch, known)):
        slips += filter(_PLATFORM_TOKEN.fullmatch, others)
    return [f"{name} is not a setting.{did_you_mean(name, known)}" for name in slips]


def _fault(error: ErrorDetails) -> str:
    name = str(error["loc"][0])
    variable = variable_of(name) if name in Settings.model_fields else name
    return f"{variable}: {error['msg'].removeprefix('Value error, ')}"


def _read_env_file() -> str:
    try:
        text = ENV_FILE.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SettingsError(f"{ENV_FILE} is not UTF-8 text: save it as UTF-8") from None
    except OSError as error:
        raise SettingsError(f"{ENV_FILE} cannot be read: {error.strerror}") from None
    if "\0" in text:
        raise SettingsError(f"{ENV_FILE} is not UTF-8 text: save it as UTF-8")
    for entry in parse_stream(io.StringIO(text)):
        # The parser counts an entry from the blank lines before it.
        written = entry.original.string
        blank_lines = written.removesuffix(written.lstrip()).count("\n")
        where = f"{ENV_FILE}, line {entry.original.line + blank_lines}"
        if entry.error or (entry.key and entry.value is None):
            raise SettingsError(f"{where}: write NAME=value")
        if entry.value and entry.value[0] in "“”‘’":
            raise SettingsError(f"{where}: {entry.key} has curled quotes; use straight ones")
    return text
