import re

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.operations.commands import LISTED
from tools import reference


def test_the_page_is_what_the_declarations_give():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render(), "run `make docs`"


def test_it_has_each_chat_command_and_the_shells_nested_ones():
    page = reference.render()

    assert [s.verb for s in LISTED if not re.search(rf"^\| `{s.verb}[ `]", page, re.M)] == []
    assert "| `bulkhead apply FILE [--dry-run] [--force]` |" in page
    assert "| `bulkhead profile show NAME " in page


def test_every_setting_says_what_it_is_for():
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []
