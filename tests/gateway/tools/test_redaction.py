import base64
import json
from urllib.parse import quote

import pytest

from bulkhead.gateway.services.secrets.redaction import Redactor
from bulkhead.gateway.services.secrets.vault import Secret

VALUE = 'p/ss wörd"and+the&rest'


@pytest.mark.parametrize("echo", [VALUE, json.dumps(VALUE)[1:-1], quote(VALUE, safe="")])
def test_a_secret_is_blanked_as_servers_echo_it(echo):
    redactor = Redactor({"TOKEN": Secret("1", VALUE), "PART": Secret("2", VALUE[:8])})

    assert redactor.text(f"sent {echo}.") == "sent [secret]."
    assert redactor.json({"a": [echo, 1]}) == {"a": ["[secret]", 1]}


@pytest.mark.parametrize("user", ["a:", "ab:", "abc:"])
def test_a_secret_is_blanked_inside_basic_authentication(user):
    echo = base64.b64encode(f"{user}{VALUE}".encode()).decode()

    left = Redactor({"TOKEN": Secret("1", VALUE)}).text(echo).replace("[secret]", "")

    assert len(left) <= 12


def test_the_credentials_in_a_record_are_blanked_and_the_rest_is_not():
    record = json.dumps({"tokens": {"access_token": "abcdef123", "token_type": "Bearer"}})

    assert Redactor({"oauth/x": Secret("1", record)}).text("Bearer abcdef123") == "Bearer [secret]"
