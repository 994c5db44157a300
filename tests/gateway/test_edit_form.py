"""An answer comes through the fields of a form whole."""

import pytest

from bulkhead.gateway.features.staff.edit_form import edited, fields_for


@pytest.mark.parametrize(
    "answer",
    ["Short.", "A paragraph.\n\n" * 800 + "End", "if x:\n    y()\n" * 700 + "z", "字" * 13_000],
    ids=["short", "paragraphs", "indented", "unbroken"],
)
def test_saving_it_untouched_changes_nothing(answer):
    fields = fields_for(answer)

    assert all(len(field.value) <= field.max_length for field in fields)
    assert edited(answer, {field.name: field.value.strip() for field in fields}) == answer


def test_one_that_is_too_long_gets_no_fields():
    assert fields_for("word " * 4_000) == ()
