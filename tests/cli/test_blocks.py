"""A block's text and settings, from the shell."""

from bulkhead.gateway.base import limits


def test_what_is_refused_or_changes_nothing_makes_no_version(northwind):
    northwind.run("block create release --text Friday --example Weekday")
    long_note = "a" * (limits.BLOCK_NOTE_CHARACTERS + 1)

    for line, fault in [
        ("create Release --text Monday", "exists already"),
        (f"create {'a' * 33} --text Monday", "label has 32 characters at most"),
        (f"edit release --limit {limits.BLOCK_CHARACTERS + 1} --text Monday", "is from 1 to"),
        (f"edit release --description {long_note} --text Monday", "characters at most"),
        ("revert release --version 2", "has the versions 1 to 1"),
    ]:
        assert fault in northwind.fails(f"block {line}")
    assert "like that already" in northwind.run("block edit release --text Friday")

    shown = northwind.run("block show release")
    assert "version 1 of" in shown and "Friday" in shown and "Weekday" in shown


def test_review_names_a_block_only_once_it_needs_care(northwind):
    northwind.run("block create release --text Friday")
    assert "No block is nearly full" in northwind.run("block review")

    northwind.run("block edit release --limit 6")

    assert "release" in northwind.run("block review")
