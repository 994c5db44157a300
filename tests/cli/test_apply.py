import codecs
import re
from pathlib import Path

import pytest

from bulkhead.gateway.features.bindings.section import BindingSection
from bulkhead.gateway.features.profiles.section import ProfileSection
from bulkhead.gateway.operations.tenant_file.layout import layout
from bulkhead.routing import edits
from bulkhead.routing.bindings import Hold
from bulkhead.routing.places import Place
from tests.cli.shell import NORTHWIND
from tests.databases import dump, on_postgres_too

pytestmark = on_postgres_too

MANUAL = (Path(__file__).parents[2] / "docs/reference/tenant-file.md").read_text(encoding="utf-8")
ACME = "slack:T0001/C0001"
GLOBEX = """
[[bindings]]
place = "discord:900000000000000001/900000000000000141"
profile = "support"
compartment = "globex"
"""


def test_the_manuals_example_prints_what_the_manual_shows(shell):
    (example,) = re.findall(r"```toml\n(.*?)```", MANUAL, re.S)
    applied, mistaken = re.findall(r"```console\n.*?\n(.*?)```", MANUAL, re.S)

    shell.write("northwind.toml", example.replace("admit =", "admits ="))
    assert shell.fails("apply northwind.toml") == mistaken
    shell.write("northwind.toml", example)
    assert shell.run("apply northwind.toml") == applied
    assert shell.run("apply northwind.toml") == "Nothing to change.\n"


def test_the_manual_has_every_field():
    fields = {
        *layout().model.model_fields,
        *ProfileSection.model_fields,
        *BindingSection.model_fields,
    }

    assert [field for field in fields if not re.search(rf"`\[*{field}\b", MANUAL)] == []


def test_a_dry_run_prints_the_same_plan_and_changes_nothing(northwind, database):
    before = dump(database)

    *plan, ending = northwind.apply(NORTHWIND + GLOBEX, "--dry-run").splitlines()

    assert "dry run" in ending and dump(database) == before
    assert northwind.apply(NORTHWIND + GLOBEX).splitlines() == [*plan, "Applied."]
    assert "compartment globex" in northwind.run("routes")


def test_a_new_tenant_needs_a_space_and_is_run_from_one_of_its_own(shell, database):
    elsewhere = 'tenant = "contoso"\nspaces = ["slack:T0002"]\nadmin_space = "slack:T0003"'

    assert "a new one needs a space" in shell.apply('tenant = "contoso"', status=1)
    assert "slack:T0003 is not in `spaces`" in shell.apply(elsewhere, status=1)
    assert dump(database) == ""


def test_it_changes_only_what_the_file_names(northwind):
    northwind.apply(f'tenant = "northwind"\n{GLOBEX}')

    plan = northwind.apply(f"""
        tenant = "northwind"
        profiles.support.model = "ollama:llama3.2"
        bindings = [{{ place = "{ACME}", admit = ["user:U0001", "role:S0001"] }}]
    """)

    assert "~ profile support: model\n" in plan
    routes = northwind.run("routes")
    assert "profile support, compartment acme, admits only user:U0001 role:S0001" in routes
    assert "compartment globex" in routes
    assert "You answer support questions." in northwind.run("profile show support")


def test_what_an_admin_closed_stays_closed_without_force(northwind):
    northwind.run(f"unbind {ACME}")

    assert f"! {ACME} is left as it is" in northwind.apply(NORTHWIND)
    assert "Refused (closed)" in northwind.run(f"explain {ACME}")

    northwind.apply(NORTHWIND, "--force")
    assert f"Served through {ACME}" in northwind.run(f"explain {ACME}")


def test_a_channel_that_gained_readers_stays_paused_without_force(northwind, database):
    with database.transaction() as tx:
        bindings = tx.tenant(tx.tenants.named("northwind").id).bindings
        binding = bindings.at(Place.parse(ACME))
        bindings.save(edits.pause(binding, binding.changed_at, Hold.WIDENED))

    assert "more people read it" in northwind.apply(NORTHWIND + 'state = "active"')
    assert "Refused (widened)" in northwind.run(f"explain {ACME}")

    northwind.apply(NORTHWIND, "--force")
    assert f"Served through {ACME}" in northwind.run(f"explain {ACME}")


def test_a_file_reopens_what_a_file_closed_and_lifts_a_pause_only_when_it_says_so(northwind):
    northwind.apply(NORTHWIND + 'state = "closed"')
    assert "Refused (closed)" in northwind.run(f"explain {ACME}")
    assert "(was: closed)" in northwind.apply(NORTHWIND)

    northwind.run(f"pause {ACME}")
    assert northwind.apply(NORTHWIND) == "Nothing to change.\n"
    northwind.apply(NORTHWIND + 'state = "active"')
    assert f"Served through {ACME}" in northwind.run(f"explain {ACME}")


def test_f14a_a_wrong_file_names_the_place_and_the_old_configuration_stands(northwind, database):
    """Each wrong file also has good changes before its fault, and none of them may stay."""
    good = NORTHWIND.replace("You answer", "You never answer") + GLOBEX
    another = '[[bindings]]\nplace = "slack:T0001/C0002"\n'
    faults = {
        "admit = guests": "(at line 17, column 9): text and ids must be in quotes",
        'allow = "everyone"': "bindings[2].allow: there is no such field",
        'admit = "everyone"': "bindings[2].admit: `admit` takes",
        'per = "thread"': "Give `compartment` or `per`, not both",
        f'{another}profile = "suport"': "C0002): There is no profile `suport`. Did you mean",
        f'{another.replace("T0001", "T0002")}profile = "support"': "is not in `spaces`",
        GLOBEX: "that place is in the file twice",
        "[profiles.new]": "profiles.new: a new profile needs a `persona`",
        '[profiles.Support]\npersona = "Again"': "`support` is in the file twice",
    }
    before = dump(database)

    for fault, message in faults.items():
        said = northwind.apply(good + fault, status=1)

        assert message in said and said.startswith("tenant.toml: ")
        assert said.endswith("Nothing was changed.\n") and dump(database) == before
    northwind.apply(good)
    assert dump(database) != before


def test_f14b_a_long_id_matches_exactly_and_an_unquoted_one_is_refused(northwind):
    place = "discord:900000000000000001/900000000000000141"
    unquoted = GLOBEX.replace(f'"{place}"', "900000000000000141")

    said = northwind.apply(NORTHWIND + unquoted, status=1)
    assert "bindings[2].place: must be text, in quotes" in said

    northwind.apply(NORTHWIND + GLOBEX)
    assert "compartment globex" in northwind.run(f"explain {place}")
    assert "Refused (unbound)" in northwind.run(f"explain {place[:-1]}0")


def test_a_file_cannot_reach_into_another_tenant_or_the_demo(northwind):
    other = 'tenant = "other"\nspaces = ["slack:T0002"]\n'
    northwind.apply(f'{other}profiles.own.persona = "Ours"')
    faults = {
        other.replace("T0002", "T0001"): "slack:T0001 belongs to tenant northwind",
        f'{other}bindings = [{{ place = "{ACME}", state = "closed" }}]': "is not in `spaces`",
        f'{other}bindings = [{{ place = "slack:T0002", profile = "support" }}]': "no profile",
        f'{other}admins = ["slack:T0001/U0001"]': "is not in one of `spaces`",
        other.replace("slack:T0002", "sandbox:demo"): "for the demo alone",
        'tenant = "sandbox"\nspaces = ["slack:T0003"]': "for the demo alone",
    }

    for text, message in faults.items():
        assert message in northwind.apply(text, status=1)
    assert f"Served through {ACME}" in northwind.run(f"explain {ACME}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (NORTHWIND.encode("utf-16"), "save it as UTF-8"),
        (codecs.BOM_UTF8, "tenant: it is missing"),
    ],
    ids=["absent", "utf-16", "empty"],
)
def test_a_file_that_cannot_be_read_says_why(shell, content, cause):
    if content:
        shell.write("tenant.toml", content)

    assert cause in shell.fails("apply tenant.toml")


def test_everyone_stands_for_the_one_server_and_is_refused_for_several(shell, database):
    head = 'tenant = "guild"\nadmin_space = "discord:1"\nstaff_roles = ["@everyone"]\n'

    shell.apply(head + 'spaces = ["discord:1"]')
    refusal = shell.apply(head + 'spaces = ["discord:1", "discord:2"]', status=1)

    assert "write the id of each" in refusal
    with database.transaction(read_only=True) as tx:
        assert tx.tenants.named("guild").staff_roles == {"1"}
