"""What `apply` makes of a tenant file that still names somebody who has left."""

import pytest

from tests.cli.shell import NORTHWIND
from tests.databases import dump

EVERYTHING = f"""{NORTHWIND}
[[bindings]]
place = "slack:T0001/C0002"
profile = "support"
compartment = "globex"

[compartments.acme]
space = "slack:T0001"
staff_only_memory = true

[blocks.contract]
text = "Pays in euros"
readers = ["Acme/support"]

[blocks.hours]
text = "Nine to five"
readers = ["globex"]
writer = "acme"
outsiders = ["acme"]

[caps]
compartments.acme = {{ dollars = 5 }}

[[suggestions]]
compartment = "acme"
texts = ["The code name is juniper"]
"""
MORE_HOURS = EVERYTHING.replace('readers = ["globex"]', 'readers = ["globex"]\nlimit = 900')


@pytest.mark.parametrize(
    "leaving",
    ["erase --compartment acme --yes", "compartment offboard acme --data erase --confirm yes"],
)
def test_an_erased_compartment_stays_away_until_it_is_forced_back(shell, database, leaving):
    traces = ("acme", "contract", "euros", "juniper")
    shell.apply(EVERYTHING)
    assert all(trace in dump(database) for trace in traces)
    shell.run(leaving)

    plan = shell.apply(MORE_HOURS)

    assert "! left out compartment acme" in plan and "! left out block contract" in plan
    assert "~ block hours: limit" in plan and "+" not in plan
    assert [trace for trace in traces if trace in dump(database)] == []
    forced = shell.apply(MORE_HOURS, "--force")
    assert "+ compartment acme" in forced and "+ block contract" in forced
    assert shell.apply(MORE_HOURS) == "Nothing to change.\n"


def test_one_erased_place_keeps_its_compartment_from_the_others_too(shell):
    second = '[[bindings]]\nplace = "slack:T0001/C0009"\nprofile = "support"\ncompartment = "acme"'
    shell.apply(NORTHWIND + second)
    shell.run("erase --compartment acme --yes")
    shell.run("bind support --place slack:T0001/C0009 --compartment hooli")

    assert "Nothing to change" in shell.apply(NORTHWIND + second)
    assert "compartment hooli" in shell.run("explain slack:T0001/C0009")


def test_an_erased_compartment_does_not_take_its_place_back_from_a_successor(northwind):
    northwind.run("erase --compartment acme --yes")
    northwind.run("bind support --place slack:T0001/C0001 --compartment hooli")

    assert "! left out compartment acme" in northwind.apply(NORTHWIND)
    assert "compartment hooli" in northwind.run("explain slack:T0001/C0001")


def test_a_newcomer_to_an_erased_compartments_place_is_told_how_to_come_in(northwind):
    northwind.run("erase --compartment acme --yes")
    file = NORTHWIND.replace("acme", "hooli")

    assert "bind PROFILE --place slack:T0001/C0001 --compartment hooli" in northwind.apply(file)
    northwind.run("bind support --place slack:T0001/C0001 --compartment hooli")

    assert "!" not in northwind.apply(file)
    assert "compartment hooli" in northwind.run("explain slack:T0001/C0001")


def test_one_that_was_made_on_first_use_stays_away(shell):
    file = """
        tenant = "northwind"
        spaces = ["slack:T0001"]
        profiles.support.persona = "You help."
        bindings = [{ place = "slack:T0001", profile = "support" }]
        [compartments.acme]
        space = "slack:T0001"
        made_for = "slack:T0001/C0001"
        made_by = "slack:T0001"
    """
    assert "+ compartment acme" in shell.apply(file)
    shell.run("erase --compartment acme --yes")

    assert "! left out compartment acme" in shell.apply(file)
    assert "acme" not in shell.run("compartment list")


def test_an_offboarded_compartment_is_given_nothing_new(shell, database):
    shell.apply(NORTHWIND)
    shell.run("compartment offboard acme --confirm yes")

    plan = shell.apply(EVERYTHING)

    assert "! left out compartment acme: it was offboarded" in plan
    assert "+ block hours is read by globex" in plan and "by acme" not in plan
    assert "juniper" not in dump(database) and "euros" not in dump(database)


def test_an_erased_persons_notes_are_not_offered_again(shell, database):
    file = f'{NORTHWIND}[[suggestions]]\nperson = "slack:T0001/U0001"\ntexts = ["Likes larches"]'
    assert "+ 1 suggestion" in shell.apply(file)
    shell.run("erase --person slack:T0001/U0001 --yes")

    assert "! left out person slack:T0001/U0001" in shell.apply(file)
    assert "larches" not in dump(database)


@pytest.mark.parametrize("channel", ["C0001", "C0007"], ids=["bound", "never bound"])
def test_a_place_that_was_only_unbound_tells_of_no_erasure(northwind, channel):
    northwind.run(f"unbind slack:T0001/{channel}")
    another = NORTHWIND.replace("acme", "hooli").replace("C0001", channel)
    another += '[compartments.hooli]\nspace = "slack:T0001"'

    plan = northwind.apply(another)

    assert "+ compartment hooli" in plan and "left out" not in plan


@pytest.mark.parametrize(
    ("section", "removal"),
    [
        ('[compartments.NAME]\nspace = "slack:T0001"\n', "erase --compartment okapi --yes"),
        ('[blocks.NAME]\nreaders = ["acme"]\n', "block delete okapi --confirm yes"),
    ],
)
def test_with_no_place_to_tell_by_it_stays_away_all_the_same(shell, database, section, removal):
    file = NORTHWIND + section.replace("NAME", "okapi")
    assert "!" not in shell.apply(file)
    shell.run(removal)

    plan = shell.apply(file + section.replace("NAME", "narwhal"))

    assert "! left out" in plan and "okapi" not in dump(database) and "narwhal" in dump(database)
    shell.apply(file, "--force")
    assert shell.apply(file) == "Nothing to change.\n" and "okapi" in dump(database)
