"""Tool servers, policies and caps in the tenant file."""

import pytest

from tests.cli.shell import NORTHWIND
from tests.databases import on_postgres_too

SERVER = '[tool_servers.tracker]\nurl = "http://127.0.0.1:9/mcp"\n'
OPS = '[profiles.ops]\npersona = "Ops."\n'


@on_postgres_too
def test_they_are_applied_once_and_can_be_taken_back(northwind):
    tools = 'tools = { "tracker_*" = "Allow" }\n'
    file = NORTHWIND + SERVER + OPS + tools + "[caps]\ncompartments.acme = { dollars = 5 }"

    plan = northwind.apply(file)

    assert "+ tool server tracker" in plan and "+ monthly cap for acme: $5.00" in plan
    assert "Nothing to change" in northwind.apply(file)
    assert "tracker_* allow" in northwind.run("profile show ops")
    undone = "[tool_servers.tracker]\nremoved = true\n[caps.compartments.acme]\n"
    plan = northwind.apply(NORTHWIND + undone)
    assert "- tool server tracker" in plan and "~ monthly cap for acme: none" in plan


FAULTS = {
    "[tool_servers.tracker]": "either `url` or `command`",
    SERVER + "header = {}": "Did you mean `headers`?",
    SERVER + 'headers.Authorization = "Bearer ${TOKEN}"': "${secret:NAME}",
    SERVER.replace("/mcp", "/${var:TEAM}") + "oauth = true": "takes no variable",
    SERVER + 'env.A = "b"': "`env` goes with `command`",
    SERVER + "cache.lookup.second = 5": "Did you mean `seconds`?",
    SERVER + SERVER.replace("tracker", "tracker_eu"): "could be those of `tracker`",
    SERVER.replace("tracker", "memory"): "built-in tools start",
    SERVER.replace("http://", ""): "must start https://",
    '[tool_servers.t]\ncommand = "uvx server"': "must be a list",
    '[tool_servers.t]\ncommand = ["uvx server"]': "each word apart",
    '[tool_servers.t]\ncommand = ["./server"]': "whole path",
    '[tool_servers.t]\ncommand = ["x", "${secret:A}"]': "only in `headers` or `env`",
    SERVER + OPS + 'tools.traker_wipe = "deny"': "matches no built-in tool and no tool server",
    SERVER + OPS + 'tools.tracker_wipe = "never"': "profiles.ops.tools.tracker_wipe",
    OPS + 'approvers = ["slack:T0009/U0001"]': "not in `spaces`",
    "[caps]\ntenant.dollar = 5": "Did you mean `dollars`?",
    "[caps]\ntenant.dollars = -5": "caps.tenant.dollars",
    "[caps]\ncompartments.acne.dollars = 5": "no compartment `acne`",
}


@pytest.mark.parametrize("sections", FAULTS, ids=FAULTS.values())
def test_a_fault_is_named(shell, sections):
    assert FAULTS[sections] in shell.apply(NORTHWIND + sections, status=1)
