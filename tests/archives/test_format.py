"""The format is a promise: it covers the tables, and changes only with its version."""

import json
import re
from pathlib import Path

from bulkhead.gateway.db.tables.handling import (
    ExportedInPart,
    handling,
)
from bulkhead.gateway.features.installed import CONTEXT_SOURCES
from bulkhead.gateway.operations.archives.contents import SERIES
from bulkhead.gateway.operations.tables import every_table
from bulkhead.gateway.services.prompt.report import Report
from tests.archives.zips import sample
from tools.archive_schema import PUBLISHED, schema


def test_every_column_is_exported_or_left_out_for_a_reason():
    """Loading `SERIES` checks those that are exported whole."""
    for table in every_table():
        export = handling(table).export
        if isinstance(export, ExportedInPart):
            rest = set(table.c.keys()) - {*export.columns, "tenant_id", "compartment_id"}
            assert bool(rest) == bool(export.the_rest), table.name


def test_no_two_sources_share_a_field_of_a_runs_report():
    models = [Report, *(source.notes for source in CONTEXT_SOURCES if source.notes)]
    fields = [name for model in models for name in model.model_fields]

    assert sorted(fields) == sorted(schema()["$defs"]["Report"]["properties"])


def test_the_records_are_those_of_the_published_schema():
    published = json.loads(PUBLISHED.read_text())

    assert schema() == published, "see 'Tables' in docs/contributing/adding-a-feature.md"


def test_every_series_of_the_released_sample_is_still_read():
    in_sample = {
        Path(name).stem
        for name, content in sample().items()
        if content and re.fullmatch(r"teams/acme/\w+.jsonl", name)
    }

    assert len(in_sample) == 16
    assert in_sample <= {series.name for series in SERIES}
