import json
import tomllib
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest

from bulkhead.gateway.contracts.file_values import READERS
from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.features.blocks.queries import Blocks
from bulkhead.gateway.features.memory.queries import Memories
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.dump import dump
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.operations.tenant_file.schema import tenant_schema
from bulkhead.routing import edits
from bulkhead.routing.bindings import Hold
from bulkhead.routing.decisions import Reason
from bulkhead.routing.places import Place
from bulkhead.routing.policy import Right
from bulkhead.routing.private_doors import open_door
from tests.gateway.importers.support import decision_at, scope_at

ROOT = Path(__file__).parents[3]
THREAD = "1700000000.000100"
EVERY_SECTION = f"""
tenant = "northwind"
spaces = ["slack:T1", "discord:1"]
admin_space = "slack:T1"
admins = ["slack:T1/U1"]
staff_roles = ["41"]
models = ["openai:some-model"]
bindings = [
  {{ place = "slack:T1", profile = "support", admit = "guests" }},
  {{ place = "slack:T1/dms", profile = "support" }},
  {{ place = "slack:T1/CACME", profile = "support", compartment = "acme", admit = "guests" }},
  {{ place = "slack:T1/CACME/{THREAD}", profile = "star", respond = "all" }},
  {{ place = "slack:T1/CSTAFF", profile = "ops", compartment = "社内", admit = ["user:U9"] }},
  {{ place = "slack:T1/CFORUM", profile = "line", per = "thread" }},
  {{ place = "slack:T1/CPAUSED", profile = "ops", state = "paused" }},
  {{ place = "slack:T1/CARCHIVED", profile = "ops" }},
  {{ place = "slack:T1/CWIDENED", profile = "ops" }},
  {{ place = "slack:T1/CUNBOUND", profile = "ops", compartment = "left" }},
  {{ place = "slack:T1/CSUSPENDED", profile = "ops", compartment = "late" }},
  {{ place = "slack:T1/CCLOSED", state = "closed" }},
  {{ place = "discord:1/category:5", profile = "ops", compartment = "社内", admit = ["role:41"] }},
]
suspended = {{ people = ["slack:T1/U5"], spaces = ["discord:1"], compartments = ["late"] }}

[tool_servers.tracker]
url = "https://tracker.example/mcp"
headers = {{ Authorization = "Bearer ${{secret:TRACKER_TOKEN}}" }}
cache = {{ lookup = {{ seconds = 5 }} }}
[tool_servers.wiki]
url = "https://wiki.example/mcp"
oauth = true

[profiles.support]
persona = "Help."
offered_to = ["discord:1"]
[profiles.ops]
persona = "Run releases."
model = "openai:some-model"
fallback_model = "openai:other-model"
tools = {{ "tracker_*" = "allow" }}
approvers = ["slack:T1/U1"]
consults = ["support"]

[teams.star]
coordinator = "ops"
workers = ["support", "support"]
[teams.line]
stages = [{{ profile = "ops", writes = "draft" }}, {{ profile = "support", reads = ["draft"] }}]

[blocks."release.notes"]
text = "Friday"
description = "When"
review = false
readers = ["acme", "left"]
writer = "社内/ops"
outsiders = ["acme"]
[blocks.margins]
readers = ["acme"]
withheld = ["acme"]

[caps]
tenant = {{ dollars = 100.07 }}
each_person = {{ tokens = 5000 }}
compartments = {{ acme = {{}} }}
people = {{ "slack:T1/U1" = {{ dollars = 0 }} }}
"""
PLACES = [
    *("CACME", f"CACME/{THREAD}", "CSTAFF", f"CFORUM/{THREAD}", "CLIMITED", "COTHER", "dms"),
    *("CPAUSED", "CARCHIVED", "CWIDENED", "CUNBOUND", "CSUSPENDED", "CCLOSED", "CDOOR"),
    *("CINHERITS", "CEXPOSED", f"COTHER/{THREAD}"),
]


def dumped(db):
    with db.transaction(read_only=True) as tx:
        return dump(tx, tx.tenants.named("northwind"))[0]


def applied(db, text, **flags):
    plan = apply(db, parse_tenant_file(text), **flags)
    return [line for line in plan if "stays suspended" not in line]


def at(path):
    return Place.parse(f"slack:T1/{path}")


@pytest.fixture
def live(database):
    """Every section, and then each state that only chat or a platform brings about."""
    applied(database, EVERY_SECTION)
    with database.transaction() as tx:
        for path in ("CSTAFF", "CWIDENED", "CEXPOSED"):
            scope_at(tx, f"slack:T1/{path}", readers=READERS["private"])
        for path in ("CWIDENED", "CEXPOSED"):
            assert decision_at(tx, f"slack:T1/{path}").reason is Reason.WIDENED
        for path in ("CLIMITED", "dms", f"CFORUM/{THREAD}"):
            scope = scope_at(tx, f"slack:T1/{path}")
            tx.scoped(scope).tool_policy.save({"file_write": Right.DENY}, by="operator")
            Memories(tx.scoped(scope)).set_policy(staff_only=True)
        store, moment = tx.tenant(scope.tenant), tx.tenants.begin_edit(scope.tenant)
        support = store.profiles.named("support")
        store.profiles.save(replace(support, persona=' Say "hi"\\\r\n"""\n'), by="operator")
        Blocks(store).save(replace(Blocks(store).labelled("margins"), example=" 5%\n"))
        changes = {
            "CARCHIVED": lambda old: edits.pause(old, now(), Hold.ARCHIVED),
            "CINHERITS": lambda old: edits.pause(old, now(), Hold.ADMIN),
            "CUNBOUND": lambda old: edits.close(old, moment, in_chat=True),
            "CDOOR": lambda old: open_door(old, moment, "U7", support.id, READERS["private"]),
            f"COTHER/{THREAD}": lambda old: replace(old, muted=True),
        }
        for path, change in changes.items():
            store.bindings.save(change(store.bindings.at(at(path))))
    return database


@pytest.fixture
def empty(tmp_path, template):
    with template.copy_on_server() as url:
        opened = template.open_copy(tmp_path / "empty", url)
        yield opened
        opened.close()


def access(db, user):
    """For each place that serves them, all that decides what they get there."""
    found = {}
    with db.transaction() as tx:
        for path in PLACES:
            if scope := scope_at(tx, f"slack:T1/{path}", user):
                inside = tx.compartment(CompartmentKey.of(scope))
                limits = inside.tool_policy.current().rules, Memories(inside).policy().staff_only
                team = None if scope.compartment.owner else (scope.compartment.name, limits)
                found[path] = (scope.profile.name, scope.profile.tools, team)
    return found


def test_apply_finds_nothing_to_change_in_a_dump(live):
    text = dumped(live)

    assert applied(live, text) == []
    assert applied(live, text, force=True) == []
    assert dumped(live) == text


def test_an_empty_install_serves_what_the_live_one_does_and_no_more(live, empty):
    text = dumped(live)
    applied(empty, text)

    assert dumped(empty) == text.replace('state = "door"', 'state = "closed"')
    assert set(access(live, "U9")) == {
        *("CACME", f"CACME/{THREAD}", f"CFORUM/{THREAD}", "CLIMITED", "COTHER", "dms")
    }
    for user in ("U9", "U5"):
        assert access(empty, user) == access(live, user)


def test_a_dump_has_all_that_the_file_had(database):
    applied(database, EVERY_SECTION)
    written, again = parse_tenant_file(EVERY_SECTION), parse_tenant_file(dumped(database))

    for section in ("admins", "staff_roles", "models", "profiles", "tool_servers", "caps"):
        assert getattr(again, section) == getattr(written, section)
    assert again.suspended == written.suspended
    assert again.teams["line"] == written.teams["line"]
    assert again.blocks["release.notes"].text == "Friday"
    assert again.blocks["margins"].withheld == ["acme"]


def test_a_dump_names_no_personal_compartment_and_no_owner_of_a_door(live):
    text = dumped(live)

    assert "[compartments.climited]" in text
    assert "~" not in text
    assert "U7" not in text


@pytest.mark.parametrize(
    "fields",
    [
        'url = "https://a.example"\nheaders = { Authorization = "Bearer made-up" }',
        'url = "https://a.example/?api_key=made-up"',
        'url = "https://me:made-up@a.example"',
        'command = ["server", "--token", "made-up"]',
        'command = ["server"]\nenv = { DB_PASSWORD = "made-up" }',
    ],
)
def test_a_server_with_a_credential_written_out_is_left_out(database, fields):
    applied(database, f"{EVERY_SECTION}\n[tool_servers.careless]\n{fields}")
    text = dumped(database)

    assert "made-up" not in text
    assert "Tool server careless is left out" in text
    assert applied(database, text) == []


def test_a_rule_that_outlived_its_server_changes_nothing(database):
    applied(database, EVERY_SECTION)
    applied(database, 'tenant = "northwind"\n[tool_servers.tracker]\nremoved = true')

    assert applied(database, dumped(database)) == []


def test_the_published_schema_is_current():
    published = (ROOT / "docs/tenant.schema.json").read_text(encoding="utf-8")

    assert published == tenant_schema(), "run: bulkhead schema > docs/tenant.schema.json"


def test_the_schema_accepts_our_files_and_finds_slips(live):
    schema = json.loads(tenant_schema())
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    examples = [path.read_text() for path in ROOT.glob("examples/*/tenant.toml")]
    assert examples

    for text in [*examples, EVERY_SECTION, dumped(live)]:
        validator.validate(tomllib.loads(text))
    for right, wrong in [("admit =", "admits ="), ('"all"', '"always"'), ('["41"]', "[41]")]:
        assert not validator.is_valid(tomllib.loads(EVERY_SECTION.replace(right, wrong)))
