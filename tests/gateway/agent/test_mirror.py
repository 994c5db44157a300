"""What answers in the sandbox when no model is set."""

import pytest

from bulkhead.api import Entry
from bulkhead.gateway.engine.agent.mirror import Mirror
from bulkhead.gateway.engine.agent.mirror_chart import CHART_CODE
from bulkhead.gateway.services.prompt.quoting import labelled
from tests.routing.support import CHANNEL, IN_CHANNEL, bound, decided

SCOPE = decided(IN_CHANNEL, bound(CHANNEL, profile="support", compartment="acme")).scope


async def reflect(turn, text, *before):
    turn.text, turn.entries = text, [*before, Entry("user", text)]
    return await Mirror().answer(SCOPE, turn)


async def test_it_says_what_it_is_and_shows_the_end_of_what_it_was_given(turn):
    earlier = [Entry("user", f"question {number}") for number in range(7)]

    said = await reflect(turn, "When is the launch?", *earlier)

    assert "not a language model" in said and "`support`" in said and "`acme`" in said
    assert "(2 entries before these)\nuser: question 2\n" in said
    assert "user: When is the launch?" in said and "[1]" not in said


async def test_it_cites_the_best_passage_without_its_heading(turn):
    best = Entry("data", labelled("Passage [1] of Handbook", "# Pumps\nTwo years,\nparts only."))
    next_best = Entry("data", labelled("Passage [2] of Handbook", "Hoses have one."))

    said = await reflect(turn, "How long is the warranty?", best, next_best)

    assert said.endswith("The best passage says: “Two years, parts only.” [1]")


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        ("Note that Acme pays in euros.", "memory_suggest", {"text": "Acme pays in euros."}),
        ("Look up t-2", "tracker_lookup", {"ticket": "T-2"}),
        ("Refund T-1, please.", "tracker_refund", {"ticket": "T-1"}),
        ("Which region grew most? Chart it.", "run_code", {"code": CHART_CODE}),
    ],
    ids=["suggestion", "look-up", "refund", "chart"],
)
async def test_the_tours_phrases_call_a_tool_and_show_its_result(turn, text, tool, arguments):
    said = await reflect(turn, text)

    assert turn.used == [(tool, arguments)] and "seen" in said


@pytest.mark.parametrize("text", ["Do not refund T-1.", "Please note that down."])
async def test_a_phrase_in_mid_sentence_calls_nothing(turn, text):
    await reflect(turn, text)

    assert not turn.used
