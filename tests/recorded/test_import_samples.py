"""Sample Hermes and OpenClaw files, imported and then resolved place by place.

BULKHEAD_IMPORTS names the folder that holds them.
"""

import os
from pathlib import Path

import pytest

from bulkhead.gateway.operations.importers.hermes import read_hermes
from bulkhead.gateway.operations.importers.openclaw import read_openclaw
from bulkhead.gateway.operations.importers.rules import EVERYONE
from tests.gateway.importers.support import Imported, scope_at, tried

if "BULKHEAD_IMPORTS" not in os.environ:
    pytest.skip("BULKHEAD_IMPORTS is not set", allow_module_level=True)

FOLDER = Path(os.environ["BULKHEAD_IMPORTS"])
AGENCY, KESTREL, ORCHARD = "slack:T07AGENCY01", "slack:T0AKESTREL1", "slack:T09ORCHARD1"
WIDE = {"catch_all": True, "admit": EVERYONE}


def discord(server, *ends):
    """In the samples, the ids in one server differ only in their last digits."""
    return "discord:" + "/".join(f"{server}{end:015}" for end in (1, *ends))


# Each has the sample, the options, and for each message its profile, place, sender and roles.
CASES = [
    (
        "hermes-agency.yaml",
        WIDE,
        [
            ("harbor", f"{AGENCY}/C07HARBOR01"),
            ("harbor", f"{AGENCY}/C07HARBOR01/1772000000.004200"),
            ("juniper", f"{AGENCY}/C07JUNIPER1"),
            ("pitches", f"{AGENCY}/C07JUNIPER1/1772000000.004200"),
            ("finance", f"{AGENCY}/C07FINANCE1", "U07MARTA001"),
            (None, f"{AGENCY}/C07FINANCE1"),
            (None, f"{AGENCY}/C07OLDCO001"),
            (None, f"{AGENCY}/COTHER"),
            ("studio", f"{AGENCY}/dms"),
        ],
    ),
    ("hermes-agency.yaml", {}, [(None, f"{AGENCY}/C07HARBOR01"), (None, f"{AGENCY}/dms")]),
    (
        "hermes-community.yaml",
        {"admit": EVERYONE},
        [
            ("club", discord(1290, 100)),
            ("helpdesk", discord(1290, 101)),
            ("helpdesk", discord(1290, 101, 502)),
            ("workshop", discord(1290, 101, 501)),
            (None, discord(1290, 102)),
            (None, discord(1290, 109)),
            (None, discord(1290, 109, 503)),
            (None, f"{discord(1290)}/dms"),
        ],
    ),
    (
        "hermes-dormant.yaml",
        WIDE,
        [
            ("default", discord(1291, 100)),
            (None, discord(1291, 101)),
            (None, "slack:T1/C08LAB00001"),
        ],
    ),
    (
        "openclaw-entries.json5",
        WIDE,
        [
            ("eng", f"{KESTREL}/C0AONCALL01"),
            (None, f"{KESTREL}/C0ARETIRED1"),
            (None, f"{KESTREL}/C0AHIRING01", "U0APRIYA001"),
            (None, f"{KESTREL}/COTHER"),
            ("concierge", f"{KESTREL}/dms", "U0AJONAS001"),
            (None, f"{KESTREL}/dms", "U0ALEILA001"),
        ],
    ),
    (
        "openclaw-entries.json5",
        {"account": "hr"},
        [
            ("people", f"{KESTREL}/C0AHIRING01", "U0ALEILA001"),
            (None, f"{KESTREL}/C0AHIRING01", "U0AJONAS001"),
            (None, f"{KESTREL}/C0AONCALL01"),
            (None, f"{KESTREL}/dms", "U0APRIYA001"),
        ],
    ),
    (
        "openclaw-hand-edited.json5",
        WIDE,
        [
            ("main", discord(1293, 100)),
            (None, discord(1293, 101)),
            (None, discord(1293, 102)),
            (None, f"{discord(1293)}/dms"),
        ],
    ),
    ("openclaw-hand-edited.json5", {}, [(None, discord(1293, 100))]),
    (
        "openclaw-list.json5",
        WIDE,
        [
            ("support", discord(1292, 101)),
            ("support", discord(1292, 101), "7", ["1292000000000000901"]),
            ("mods", discord(1292, 102), "7", ["1292000000000000901"]),
            (None, discord(1292, 102)),
            (None, discord(1292, 103), "7", ["1292000000000000901"]),
            ("support", f"{ORCHARD}/C09TICKETS1"),
            (None, f"{ORCHARD}/COTHER"),
            (None, f"{ORCHARD}/dms"),
        ],
    ),
]


def test_every_sample_has_a_case():
    samples = {path.name for path in FOLDER.iterdir() if path.suffix in (".yaml", ".json5")}

    assert samples == {name for name, _, _ in CASES}


@pytest.mark.parametrize(("name", "options", "messages"), CASES, ids=[case[0] for case in CASES])
def test_each_place_is_served_as_it_was_or_refused(database, name, options, messages):
    read = read_hermes if name.startswith("hermes") else read_openclaw
    spaces = dict.fromkeys(place.partition("/")[0] for _, place, *_ in messages)
    holders = {}

    with tried(database, Imported(read, FOLDER / name, *spaces, **options).text) as tx:
        for expected, *message in messages:
            scope = scope_at(tx, *message)
            assert (scope and scope.profile.name) == expected, message
            assert not scope or holders.setdefault(scope.compartment.id, expected) == expected
