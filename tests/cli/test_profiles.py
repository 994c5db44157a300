"""Profiles, as the operator manages them from the shell and the tenant file."""

from bulkhead.gateway.base import limits
from tests.cli.shell import NORTHWIND

SLACK, DISCORD = "slack:T0001", "discord:900000000000000001"
OPS = '[profiles.ops]\npersona = "Ops."\n'
DESK = '[teams.desk]\ncoordinator = "ops"\nworkers = ["support"]\n'


def test_an_offer_is_replaced_added_to_and_taken_from(northwind):
    def offered(typed):
        northwind.run(f"profile edit support --offer={typed}")
        shown = northwind.run("profile show support")
        return [space for space in (SLACK, DISCORD) if space in shown]

    assert offered(SLACK.lower()) == [SLACK]
    assert offered(f"+{DISCORD}") == [SLACK, DISCORD]
    assert offered(f"-{SLACK}") == [DISCORD]
    assert "takes" in northwind.fails("profile edit support --offer=+slack:T0009")
    assert offered("none") == []


def test_the_operator_names_any_model_and_is_shown_every_setting(shell):
    more = f'approvers = ["{SLACK}/U0001"]\nagent.url = "http://127.0.0.1:9"'
    shell.apply(NORTHWIND + OPS + more)

    shell.run("profile edit ops --model openai-chat:unlisted --fallback openai-chat:spare")

    shown = shell.run("profile show ops")
    assert "Model: openai-chat:unlisted" in shown and "Fallback: openai-chat:spare" in shown
    assert f"Approvers: {SLACK}/U0001" in shown and "An agent of the operator’s" in shown


def test_a_profile_is_made_only_with_a_persona_that_fits(shell):
    shell.apply(f'tenant = "northwind"\nspaces = ["{SLACK}"]')
    longest = "a" * limits.PERSONA_CHARACTERS

    assert "Give the persona too" in shell.fails("profile create ops")
    assert "characters at most" in shell.fails(f"profile create ops --persona {longest}a")
    assert "profile create" in shell.run("profile list")
    assert "Made profile" in shell.run(f"profile create ops --persona {longest}")


def test_a_team_can_be_offered_and_is_otherwise_no_profile(shell):
    shell.apply(NORTHWIND + OPS + DESK)

    assert "changed the offer" in shell.run(f"profile edit desk --offer {SLACK}")
    assert "is a team" in shell.fails("profile edit desk --persona Hello")
    assert "is a team" in shell.fails("profile revert desk --version 1")
    for sections, fault in [
        ('[profiles.desk]\npersona = "Hello."', "`desk` is the name of a team"),
        (OPS + 'consults = ["desk"]', "only a profile can be consulted"),
        (OPS + 'consults = ["ops"]', "cannot consult itself"),
    ]:
        assert fault in shell.apply(NORTHWIND + sections, status=1)


def test_a_dump_leaves_out_an_agent_with_a_credential_in_the_clear(shell):
    def dumped(token):
        agent = f'agent.url = "http://127.0.0.1:9"\nagent.headers.Authorization = "Bearer {token}"'
        shell.apply(NORTHWIND + OPS + agent)
        return shell.run("dump")

    assert "Bearer ${secret:TOKEN}" in dumped("${secret:TOKEN}")
    said = dumped("0123456789abcdef0123")
    assert "0123456789abcdef" not in said and "The agent of profile ops is left out" in said
