"""The parser, against the commands that Bulkhead really has."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bulkhead.adapters.parsing import BadCommand, parse
from bulkhead.gateway.operations.commands import SPECS


def read(line, **apart):
    spec, values = parse(line, apart, SPECS)
    return spec.verb, values


def complaint(line, **apart):
    with pytest.raises(BadCommand) as raised:
        read(line, **apart)
    return str(raised.value)


@pytest.mark.parametrize(
    "line",
    [
        'bind support compartment="big client" respond=all',
        "bind support compartment=“big client” respond=all",
        "bind ‘support’ compartment=„big client“ respond=«all»",
        "  BIND \t support\n Compartment = 'big client'\N{NO-BREAK SPACE}RESPOND= All ",
        'bind --respond=all --compartment "big client" --profile support',
        'bind support —compartment "big client" –respond=all',
        '“bind” respond=all support compartment="big client"',
    ],
)
def test_a_command_works_however_it_was_typed(line):
    assert read(line) == (
        "bind",
        {"profile": "support", "compartment": "big client", "respond": "all"},
    )


def test_options_that_arrive_apart_are_checked_in_the_same_way():
    assert read("bind", profile=" support ", respond="“ALL”", admit=" ") == read(
        "bind support respond=all"
    )
    assert "Did you mean `first`?" in complaint("bind", respond="frist")


def test_a_verb_may_have_two_words_and_no_verb_asks_for_help():
    assert read("Profile   SHOW legal") == ("profile show", {"name": "legal"})
    assert read(" ") == read("--help") == ("help", {})


@pytest.mark.parametrize("line", ["profile edit --help", "profile edit support —help"])
def test_asking_a_command_for_help_does_not_run_it(line):
    assert read(line) == ("help", {"command": "profile edit"})


def test_several_mentions_need_no_quotes():
    _, values = read("bind admit=<@U1>, <@&S2> <@U3> place=<#C1>")

    assert values == {"admit": "<@U1>, <@&S2> <@U3>", "place": "<#C1>"}


@pytest.mark.parametrize(
    "text",
    [
        "Don’t say “maybe” — it's 5\" wide",
        '"Quoted" at first, and then not',
        "x=5 is the answer",
        "Two\n  lines, and subject=none",
        "use --help",
    ],
)
def test_free_text_is_kept_as_it_was_written(text):
    assert read(f"remember {text}")[1] == {"text": text}
    assert read(f"profile edit legal model=default {text}")[1]["persona"] == text


def test_quotes_around_all_the_free_text_are_not_part_of_it():
    _, values = read("profile edit legal persona=“Be brief” model=default")

    assert values == {"name": "legal", "persona": "Be brief", "model": "default"}


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("bnid support", "Did you mean `bind`?"),
        ("who-am-i", "Did you mean `whoami`?"),
        ("profile craete x", "Did you mean `profile create`?"),
        ("profil create x", "Did you mean `profile create`?"),
        ("profile", "`profile history` or `profile revert`"),
        ("xyzzy", "`help` lists them all"),
        ("bind support compartmnet=acme", "Did you mean `compartment`?"),
        ("bind support respond=mentions", "Did you mean `mention`?"),
        ("profile edit legal modle=small", "Did you mean `model`?"),
        ("profile edit legal --falback small", "Did you mean `fallback`?"),
        ("profile edit legal personna=Be brief", "Did you mean `persona`?"),
        ("profile show", "needs `name`"),
        ("bind support profile=legal", "given twice"),
        ("bind support compartment=", "has no value"),
        ("bind support compartment=“big client", "quote that is not closed"),
        ("bind support compartment=big client", "with quotes around a value"),
        ("reset everything", "`everything`"),
    ],
)
def test_a_slip_is_turned_down_with_what_to_type(line, advice):
    assert advice in complaint(line)


def test_a_verb_that_only_buttons_carry_is_never_suggested():
    assert read("memory dismiss 7")[0] == "memory dismiss"
    assert "`memory dismiss`" not in complaint("memory dismis 7") + complaint("memory")


WORDS = {word for spec in SPECS for word in (spec.verb, *(o.name for o in spec.options))}
PIECES = st.sampled_from([*sorted(WORDS), "--help", "<@U1>", *" \n\x1c\x85=\"'`“”‘’\\-—<>,"])
VERBS = st.sampled_from(["", *(spec.verb for spec in SPECS)])


@settings(max_examples=500)
@given(VERBS, st.lists(PIECES | st.text(max_size=4), max_size=12), st.sampled_from(["", " "]))
def test_any_text_gives_a_valid_command_or_a_short_complaint(verb, pieces, between):
    try:
        spec, values = parse(f"{verb} {between.join(pieces)}", {}, SPECS)
    except BadCommand as error:
        assert 0 < len(str(error)) < 400
    else:
        assert {o.name for o in spec.options if o.required} <= values.keys()
        assert values.keys() <= {o.name for o in spec.options}
        assert all(
            values[o.name] in o.choices for o in spec.options if o.choices and o.name in values
        )


@pytest.mark.parametrize("piece", ["x", "-", "<", "'", '"a"', "<@U1> ", "a=", "\\"])
def test_the_longest_message_gets_a_short_complaint(piece):
    assert len(complaint(f"whoami {piece * (40_000 // len(piece))}")) < 400
    assert len(complaint(f"bind respond={piece * (40_000 // len(piece))} x y")) < 400
