"""A tool's schema, as a provider is shown it: one plain object that takes all that it took."""

import pytest

from bulkhead.gateway.services.tool_servers.schemas import plain_object

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def needing(**fields):
    return {"properties": fields, "required": list(fields)}


def test_all_of_several_parts_are_required_together():
    schema = {
        "allOf": [{"$ref": "#/$defs/ticket"}, needing(amount=NUMBER)],
        "$defs": {"ticket": needing(ticket=TEXT)},
    }

    shown = plain_object(schema)

    assert shown["properties"] == {"ticket": TEXT, "amount": NUMBER}
    assert shown["required"] == ["amount", "ticket"] and "allOf" not in shown


def test_of_a_choice_only_what_each_needs_is_required_and_a_field_has_every_form():
    choices = [needing(id=TEXT, note=TEXT), needing(id=NUMBER), needing(id=TEXT)]

    assert plain_object({"anyOf": choices}) == {
        "type": "object",
        "properties": {"id": {"anyOf": [TEXT, NUMBER]}, "note": TEXT},
        "required": ["id"],
    }


@pytest.mark.parametrize("part", [{"$ref": "#"}, {"$ref": "#/$defs/missing"}, True])
def test_a_part_that_loops_or_leads_nowhere_adds_nothing(part):
    shown = plain_object(needing(ticket=TEXT) | {"allOf": [part]})

    assert shown == {"type": "object", **needing(ticket=TEXT)}
