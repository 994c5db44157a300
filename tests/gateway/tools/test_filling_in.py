"""A compartment's variables and secrets, as they are filled into a server's definition."""

import pytest

from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.queries.variables import Variable
from bulkhead.gateway.services.secrets.vault import Secret
from bulkhead.gateway.services.tool_servers.credentials import Unavailable, credentials_for
from bulkhead.gateway.services.tool_servers.variables import describe_settings

ACME = CompartmentKey("tenant", "acme")


def client(value):
    return {"CLIENT": Variable(value, OPERATOR, now())}


def test_a_value_never_becomes_an_option_of_the_program():
    def command(argument, value):
        server = ToolServer(command=["notes", argument])
        return credentials_for("notes", server, ACME, {}, client(value)).server.command

    assert command("${var:CLIENT}", "acme") == ["notes", "acme"]
    assert command("--client=${var:CLIENT}", "--all") == ["notes", "--client=--all"]
    with pytest.raises(Unavailable, match="`CLIENT` starts with a dash"):
        command("${var:CLIENT}", "--all")


def test_a_secret_that_cannot_be_decrypted_is_not_passed_on_as_empty():
    server = ToolServer(command=["notes"], env={"TOKEN": "${secret:TOKEN}"})

    def env(value):
        return credentials_for("notes", server, ACME, {"TOKEN": Secret("1", value)}).env

    assert env("acme-token") == {"TOKEN": "acme-token"}
    with pytest.raises(Unavailable, match="cannot be decrypted"):
        env(None)


def test_the_model_is_told_the_whole_path_that_a_variable_ends():
    own = "/srv/clients/${var:CLIENT}"
    server = ToolServer(command=["notes"], read=["/srv/manuals", own], write=[own])

    assert describe_settings(server, client("acme")) == [
        "CLIENT is acme",
        "they work in /srv/clients/acme",
    ]
