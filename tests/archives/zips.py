"""Zips as dictionaries, to read and to spoil."""

import json
import re
import zipfile
from pathlib import Path

from bulkhead.gateway.features.installed import CONTEXT_SOURCES

VERSION_1 = Path(__file__).with_name("version_1")
"""An archive as that version's first release wrote it, unpacked. It must never be changed."""

_RENUMBERED = ("id", "turn", "last_turn", "consolidated_turn", "reset_after_turn", "evidence")
_EMPTY_NOTES = {
    name: value
    for source in CONTEXT_SOURCES
    if source.notes
    for name, value in source.notes().model_dump(mode="json", exclude_none=True).items()
}


def sample():
    files = sorted(path for path in VERSION_1.rglob("*") if path.is_file())
    return {str(path.relative_to(VERSION_1)): path.read_bytes() for path in files}


def entries_of(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(file, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)


def text_of(entries):
    return "\n".join(
        [*entries, *(content.decode(errors="replace") for content in entries.values())]
    )


def records_in(entries, name):
    return [json.loads(line) for line in entries.get(name, b"").splitlines()]


def described(entries):
    """An archive's content, with what an import gives anew replaced by what it stands for."""
    manifest = json.loads(entries["manifest.json"])
    names = {each["id"]: each["name"] for each in records_in(entries, "profiles.jsonl")}
    names |= {each["id"]: each.get("user", "") for each in records_in(entries, "people.jsonl")}
    lines = entries["blocks.jsonl"].decode().splitlines()
    for packed in manifest["compartments"]:
        folder = f"{packed.pop('folder')}/"
        own = {n.removeprefix(folder): c for n, c in entries.items() if n.startswith(folder)}
        own.pop("audit.jsonl", None)
        packed["counts"] = {s: n for s, n in packed["counts"].items() if n and s != "audit"}
        names[packed["id"]] = packed.get("name", "personal")
        names |= {each["id"]: each["conversation"] for each in records_in(own, "sessions.jsonl")}
        lines += [json.dumps(packed, sort_keys=True), *_lines(own)]
    text = re.sub(r"\b[0-9a-f]{16}\b", lambda id: names.get(id[0], id[0]), "\n".join(lines))
    return "\n".join(sorted(text.splitlines()))


def _lines(own):
    messages = records_in(own, "messages.jsonl")
    ids = {message["id"]: n for n, message in enumerate(messages)}
    turns = {turn: n for n, turn in enumerate(sorted({0, *(each["turn"] for each in messages)}))}
    for name, content in own.items():
        if not name.endswith(".jsonl"):
            yield f"{name}: {content!r}"
            continue
        for record in records_in(own, name):
            for field in _RENUMBERED:
                if isinstance(record.get(field), int):
                    record[field] = (turns if "turn" in field else ids)[record[field]]
            if name == "schedules.jsonl":
                del record["id"]
            if report := record.get("report"):
                report["messages"] = [ids[each] for each in report["messages"] if each in ids]
                # The notes of a source that an older report lacks are exported empty.
                record["report"] = dict(sorted((_EMPTY_NOTES | report).items()))
            yield f"{name}: {json.dumps(record)}"
