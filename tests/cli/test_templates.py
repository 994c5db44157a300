"""Templates and `onboard`, in the shell and the tenant file."""

from tests.cli.shell import NORTHWIND
from tests.databases import dump, on_postgres_too

CLIENT = f'{NORTHWIND}[templates.client]\nprofile = "support"\n'
REMOVED = f"{NORTHWIND}[templates.client]\nremoved = true\n"
TRACKER = """
[profiles.ops]
persona = "You run releases."
tools = { tracker_lookup = "allow" }

[tool_servers.tracker]
url = "http://127.0.0.1:9/mcp"
headers = { Authorization = "Bearer ${secret:TRACKER_TOKEN}" }

[templates.release]
profile = "ops"
"""
ONBOARD = "onboard globex --place slack:T0001/C0002"


@on_postgres_too
def test_a_template_is_listed_from_when_it_is_set_until_it_is_removed(northwind):
    assert "no template yet" in northwind.fails(ONBOARD)

    first = northwind.run("template set client --profile support --admit guests")
    assert northwind.run("template set client --admit guests") == first
    assert "client: profile support; admit guests" in northwind.run("template list")

    northwind.run("template remove client")
    assert "no template yet" in northwind.run("template list")


def test_a_file_removes_a_template_unless_a_binding_names_it(shell):
    shell.apply(CLIENT)
    shell.run("bind --place slack:T0001 --template client")

    assert "The binding of `slack:T0001` names it" in shell.apply(REMOVED, status=1)
    shell.run("inherit slack:T0001 --confirm yes")

    assert "- template client" in shell.apply(REMOVED)
    assert "Nothing to change" in shell.apply(REMOVED)


def test_onboarding_needs_one_channel_one_template_and_an_owner_from_there(shell, database):
    shell.apply(CLIENT + TRACKER)
    before = dump(database)

    for line, cause in {
        "onboard globex --place slack:T0001 --template client": "is for one channel",
        ONBOARD: "Name a `template`: `client` or `release`",
        f"{ONBOARD} --template client --owner slack:T0002/U0007": "somebody in `slack:T0001`",
    }.items():
        assert cause in shell.fails(line)
    assert dump(database) == before

    told = shell.run(f"{ONBOARD} --template release --owner U0007")

    assert "Set up globex from template release" in told
    assert "bulkhead secret set TRACKER_TOKEN --compartment globex" in told
