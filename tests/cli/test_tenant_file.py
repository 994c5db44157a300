"""Reading a tenant file as people save and type it."""

import pytest

from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file, read_tenant_file
from tests.cli.shell import NORTHWIND

CLEAN = NORTHWIND + 'respond = "all"\n[profiles.two]\npersona = """One line\nand another"""\n'


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
        CLEAN.replace('"acme"', '" Acme "').replace('"all"', '"ALL"'),
        CLEAN.replace('"slack:T0001/C0001"', '" Slack:T0001/C0001/ "'),
    ],
    ids=["crlf", "bom", "notepad", "case", "spaces"],
)
def test_a_file_saved_or_typed_another_way_means_the_same(tmp_path, text):
    (tmp_path / "tenant.toml").write_bytes(text.encode())

    assert read_tenant_file(tmp_path / "tenant.toml") == parse_tenant_file(CLEAN)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"acme"', "“acme”", "line 11, column 15): that line has curled quotes"),
        ("profile =", "profile\u00a0=", "line 10, column 8): that line has a non-breaking"),
        ("[[bindings]]", "[bindings]", "bindings: start each with [[bindings]]"),
        ("[[bindings]]", "[[binding]]", "binding: there is no such field. Did you mean `bindings`"),
        ("persona", "prsona", "profiles.support.prsona: there is no such field. Did you mean"),
        ('respond = "all"', 'admins = ["slack:T0001/U1"]', "belongs at the top of the file"),
        ('"all"', '"always"', "bindings[1].respond: Input should be 'mention'"),
        ("/C0001", "/general", "bindings[1].place: 'general' is not a Slack id"),
        ("slack:T0001/C0001", "C0001", "bindings[1].place: 'C0001' is not a space"),
        ("discord:900000000000000001", "discord:Northwind", "spaces[2]: 'Northwind' is not a"),
        ('admin_space = "slack:T0001"', "staff_roles = [900000000000000141]", "text, in quotes"),
        ('admin_space = "slack:T0001"', 'staff_roles = ["Staff"]', "write a Discord role's id"),
        ("T0001/C0001", "C0001", "'C0001' is not a Slack id of a workspace"),
        ("/C0001", "/D0001", "write slack:T0001/dms"),
        ("/C0001", "/U0001", "'U0001' is not a Slack id of a channel"),
        ('respond = "all"', 'admit = ["user:alice"]', "bindings[1]: 'alice' is not a Slack id"),
        ('respond = "all"', 'admit = ["role:staff"]', "'staff' is not a Slack id of a user group"),
        ('respond = "all"', "admit = []", "bindings[1].admit: it lists nobody"),
        ('admin_space = "slack:T0001"', 'admins = ["slack:T0001/al"]', "admins[1]: 'al' is not"),
        ("You answer support questions.", " ", "profiles.support.persona: it is empty"),
        ("tenant =", "```toml\ntenant =", "line 1, column 1): remove the ``` lines"),
        ('another"""', "another", "Unterminated string (at line 14)"),
        ('another"""\n', 'another"""\nmodel =', "Invalid value (at line 16)"),
        ("You answer", "You’ll\nanswer", "line 6, column 18): close the quotes, or put text"),
        ("You answer", "Read C:\\Users", "write a backslash twice"),
        ('respond = "all"', 'place = "slack:T0001"', "Is a [[bindings]] line missing"),
        pytest.param('"all"', "[" * 5000, "too deeply nested", id="nested"),
        pytest.param('"all"', "9" * 5000, "a number too long", id="number"),
        ('"acme"', '"acme/eu"', "bindings[1].compartment: A name starts with"),
        ('"You answer support questions."', "7", "support.persona: must be text, in quotes"),
        ("[profiles.support]\npersona", "[profiles]\nsupport", "support: must be a section"),
        ("[profiles.two]", "[templates.a]\nadmit = [7]\n[profiles.two]", "a.admit: must be text"),
    ],
)
def test_a_mistake_is_named_by_its_line_or_field(right, wrong, message):
    with pytest.raises(BadFile) as raised:
        parse_tenant_file(CLEAN.replace(right, wrong))

    assert message in str(raised.value)
