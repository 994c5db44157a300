"""Fields of the tenant file that cannot stand together, or cannot mean what they seem to."""

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from tests.cli.shell import NORTHWIND

URL = 'url = "http://127.0.0.1:9/a"\n'
THREAD = "slack:T0001/C0002/1700000000.000100"
RULES = [f'tools.tool_{n} = "allow"\n' for n in range(limits.RULES_IN_A_POLICY + 1)]


def check(sound, slip, fault):
    """The section is taken, and with the slip added to it is refused."""
    parse_tenant_file(NORTHWIND + sound)
    with pytest.raises(BadFile) as raised:
        parse_tenant_file(NORTHWIND + sound + slip)
    assert fault in str(raised.value)


@pytest.mark.parametrize(
    ("slip", "fault"),
    [
        ('headers.Authorization = "${secret:TOKEN}"', "a program takes `env`"),
        ("oauth = true", "a program takes `env`"),
        ('unconfined = true\nread = ["/srv"]', "would limit nothing"),
        ('write = ["notes"]', "take whole paths, unlike 'notes'"),
        ('chat_vars = ["ZONE"]', "ZONE, which this server never uses"),
    ],
)
def test_a_tool_server_that_is_a_program(slip, fault):
    check('[tool_servers.notes]\ncommand = ["notes"]\n', slip, fault)


@pytest.mark.parametrize(
    ("slip", "fault"),
    [
        ('read = ["/srv"]', "go with `command`"),
        ("unconfined = true", "go with `command`"),
        ('headers."X-Team:" = "acme"', "'X-Team:' is not a header’s name"),
        ('oauth.client_id = "bulkhead"', "needs `oauth.issuer`"),
    ],
)
def test_a_tool_server_at_an_address(slip, fault):
    check(f"[tool_servers.tracker]\n{URL}", slip, fault)


@pytest.mark.parametrize(
    ("slip", "fault"),
    [
        ('core = "agents:make"\nheaders.Team = "acme"', "`headers` go with `url`"),
        (URL.replace("/a", "/a?key=1"), "a credential goes in `headers`"),
        (URL.replace("//", "//me:sesame@"), "a credential goes in `headers`"),
        (URL.replace("/a", "/${secret:TOKEN}"), "`url` takes no secret"),
        (URL + 'headers."X Team" = "acme"', "'X Team' is not a header’s name"),
        (URL + 'headers.Team = "“acme”"', "the value of Team has a character"),
    ],
)
def test_a_profiles_agent(slip, fault):
    check("[profiles.support.agent]\n", slip, fault)


@pytest.mark.parametrize(
    ("place", "slip", "fault"),
    [
        ("slack:T0001/C0002", "admit = [900000000000000141]", "in quotes"),
        ("slack:T0001/C0002", 'hold = "widened"', 'goes with state = "paused"'),
        ("slack:T0001/C0002", "muted = true", "only a thread can be `muted`"),
        (THREAD, 'readers = "private"', "only a channel has `readers`"),
    ],
)
def test_a_binding(place, slip, fault):
    check(f'[[bindings]]\nplace = "{place}"\nprofile = "support"\n', slip, fault)


SECTIONS = {
    "give only one of": ('[knowledge.handbook]\nfolder = "/srv/a"\n', 'git = "/srv/b"'),
    "Slack has no categories": ("[compartments.acme]\n", 'made_by = "slack:T0001/category:C0009"'),
    "inside a space: write slack:T0001": ("[compartments.acme]\n", 'space = "slack:T0001/C0001"'),
    "`support` needs `writes`": (
        '[[teams.desk.stages]]\nprofile = "support"\n',
        '[[teams.desk.stages]]\nprofile = "legal"',
    ),
    "either `compartment` or `person`": (
        '[[suggestions]]\ntexts = ["We ship on Fridays."]\ncompartment = "acme"\n',
        'person = "slack:T0001/U0001"',
    ),
    "an IANA name": (
        '[[templates.client.schedules]]\ntask = "Report."\ncron = "0 9 * * 1"\n',
        'timezone = "Mars/Olympus"',
    ),
    "rules at most": ('[profiles.ops]\npersona = "Ops."\n' + "".join(RULES[:-1]), RULES[-1]),
}


@pytest.mark.parametrize("fault", SECTIONS)
def test_the_other_sections(fault):
    check(*SECTIONS[fault], fault)
