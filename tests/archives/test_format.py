"""The format is a promise: it covers the tables, and changes only with its version."""

import json
from pathlib import Path

from pydantic.json_schema import models_json_schema

from bulkhead.gateway.db import records as core
from bulkhead.gateway.db.tables.handling import (
    ExportedInPart,
    handling,
)
from bulkhead.gateway.features.blocks.records import Block
from bulkhead.gateway.features.installed import CONTEXT_SOURCES
from bulkhead.gateway.operations.archives import records
from bulkhead.gateway.operations.archives.contents import SERIES
from bulkhead.gateway.operations.archives.manifest import VERSION, Manifest
from bulkhead.gateway.operations.tables import every_table
from bulkhead.gateway.services.prompt.report import Report
from tests.archives.zips import sample

DOCS = Path(__file__).parents[2] / "docs"
SINCE_VERSION_1 = {"knowledge", "rating_comments", "ratings", "saved_questions", "variables"}


def schema():
    models = [Manifest, records.Person, records.Profile, Block]
    models += [series.record for series in SERIES]
    pairs = [(model, "validation") for model in models]
    return _bare(models_json_schema(pairs, title=f"Bulkhead archive, version {VERSION}")[1])


def _bare(node):
    """Without what pydantic makes of our names and docstrings."""
    if not isinstance(node, dict):
        return node
    prose = ("title", "description") if "$defs" not in node else ()
    return {k: _bare(v) for k, v in node.items() if not (k in prose and isinstance(v, str))}


def test_every_column_is_exported_or_left_out_for_a_reason():
    """Loading `SERIES` checks those that are exported whole."""
    for table in every_table():
        export = handling(table).export
        if isinstance(export, ExportedInPart):
            rest = set(table.c.keys()) - {*export.columns, "tenant_id", "compartment_id"}
            assert bool(rest) == bool(export.the_rest), table.name


def test_a_runs_report_is_exported_whole():
    models = [Report, *(source.notes for source in CONTEXT_SOURCES if source.notes)]
    fields = [name for model in models for name in model.model_fields]
    assert sorted(fields) == sorted(core.Report.model_fields)


def test_the_records_are_those_of_the_published_schema():
    published = json.loads((DOCS / "archive.schema.json").read_text())

    assert schema() == published, "raise VERSION, keep reading the old one, and publish schema()"


def test_the_sample_and_the_manual_have_every_series():
    manual, entries = (DOCS / "reference/formats.md").read_text(), sample()
    for series in SERIES:
        assert series.name in SINCE_VERSION_1 or entries[f"teams/acme/{series.name}.jsonl"]
        assert f"`{series.name}`" in manual
