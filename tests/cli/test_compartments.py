"""A compartment's own settings, in the tenant file and the shell."""

from tests.cli.shell import NORTHWIND
from tests.databases import on_postgres_too

ACME = f"{NORTHWIND}[compartments.acme]\n"


def first_use(name, made_for, state="active"):
    return f"""{NORTHWIND}
        [[bindings]]
        place = "slack:T0001"
        profile = "support"
        state = "{state}"
        [compartments.{name}]
        space = "slack:T0001"
        made_for = "slack:T0001/{made_for}"
        made_by = "slack:T0001"
        instructions = "Answer in German."
    """


def test_its_space_and_its_audience_are_settled_once(northwind):
    def fault(text):
        return northwind.apply(text, status=1)

    assert "~ compartment acme: audience" in northwind.apply(ACME + 'audience = "members"')

    assert "its audience is `members`, and that cannot" in fault(ACME + 'audience = "external"')
    assert "made in `slack:T0001`" in fault(ACME + 'space = "discord:900000000000000001"')
    assert "a new one needs a `space`" in fault(f"{NORTHWIND}[compartments.acne]")


def test_it_stands_in_only_where_first_use_would_make_one_and_has_not(shell):
    assert "serves slack:T0001/C0002" in shell.apply(first_use("globex", "C0002", "paused"))
    assert 'made_for = "slack:T0001/C0002"' in shell.run("dump")

    assert "has compartment `globex` already" in shell.apply(first_use("new", "C0002"), status=1)
    assert "makes no compartment for" in shell.apply(first_use("new", "C0001"), status=1)


@on_postgres_too
def test_a_staff_place_is_one_channel_and_stays_while_review_needs_it(northwind):
    staff = "compartment staff acme"

    assert "one channel" in northwind.apply(ACME + 'staff_place = "slack:T0001"', status=1)
    assert "Review is on" in northwind.run(f"{staff} --place slack:T0001/C0009 --review on")
    assert "need a staff place" in northwind.fails(f"{staff} --place none")
    assert "C0009" in northwind.run(staff)

    assert "has no staff place" in northwind.run(f"{staff} --place none --review off")
    assert "C0009" not in northwind.run("dump")


def test_a_display_name_is_one_short_line(northwind):
    assert "display_name" in northwind.apply(ACME + f'display_name = "{"a" * 80}"')

    for name, fault in ("a" * 81, "80 characters at most"), (r"Acme\nHelp", "is one line"):
        assert fault in northwind.apply(ACME + f'display_name = "{name}"', status=1)
