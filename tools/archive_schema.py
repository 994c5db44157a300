"""Writes docs/archive.schema.json from the records: `python -m tools.archive_schema`.

It is no part of `make docs`, so that a test notices a change to the format that nobody meant.
"""

import json
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

from bulkhead.gateway.features.blocks.records import Block
from bulkhead.gateway.operations.archives import records
from bulkhead.gateway.operations.archives.contents import SERIES
from bulkhead.gateway.operations.archives.manifest import VERSION, Manifest

PUBLISHED = Path(__file__).parents[1] / "docs" / "archive.schema.json"


def schema() -> Any:
    models = [Manifest, records.Person, records.Profile, Block]
    models += [series.record for series in SERIES]
    pairs = [(model, "validation") for model in models]
    return _bare(models_json_schema(pairs, title=f"Bulkhead archive, version {VERSION}")[1])


def _bare(node: Any) -> Any:
    """Without what pydantic makes of our names and docstrings."""
    if not isinstance(node, dict):
        return node
    prose = ("title", "description") if "$defs" not in node else ()
    return {k: _bare(v) for k, v in node.items() if not (k in prose and isinstance(v, str))}


def _laid_out(name: str, definition: dict[str, Any]) -> str:
    """A line for each field. `indent` would give most of them five."""
    rest = {key: value for key, value in definition.items() if key != "properties"}
    if "properties" not in definition:
        return f'    "{name}": {json.dumps(rest)}'
    fields = ",\n".join(
        f'      "{field}": {json.dumps(kind)}' for field, kind in definition["properties"].items()
    )
    opened = json.dumps(rest).removesuffix("}")
    return f'    "{name}": {opened}, "properties": {{\n{fields}\n    }}}}'


if __name__ == "__main__":
    whole = schema()
    definitions = ",\n".join(_laid_out(*each) for each in whole["$defs"].items())
    text = f'{{\n  "title": "{whole["title"]}",\n  "$defs": {{\n{definitions}\n  }}\n}}\n'
    PUBLISHED.write_text(text, encoding="utf-8")
