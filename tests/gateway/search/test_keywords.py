"""What a keyword search finds, and in what order."""

from datetime import UTC, datetime

import pytest

from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.services.search import ranking


async def test_it_finds_lines_and_memories_and_nothing_unrelated(room):
    line = room.say("We invoiced Acme on Monday")
    memory = room.remember("Invoices go out monthly")
    room.say("Lunch is at noon")

    hits = await room.hits("invoice")

    assert [hit.found for hit in hits] == [memory, line]
    assert hits[0].score > hits[1].score > 0
    assert await room.find("invoice", only="memories") == [memory.text]
    assert await room.find("invoice", only="messages") == [line.text]
    assert await room.find("invoice", limit=1) == [memory.text]
    assert await room.find("invoice", limit=0) == []
    assert await room.find("giraffe") == []


async def test_a_tools_result_is_never_found(room):
    for kind in Kind:
        room.say(f"order {kind}", kind=kind, source_key=kind)
    room.change(lambda store: store.transcript.rewrite(Kind.TOOL, "order again"))

    assert set(await room.find("order")) == {
        "order answer",
        "order file",
        "order heard",
        "order said",
    }


async def test_a_rare_word_counts_for_more_than_a_common_one(room):
    room.say("the zeppelin landed")
    for number in range(5):
        room.say(f"the report {number}")

    assert (await room.find("zeppelin report"))[0] == "the zeppelin landed"


async def test_of_two_equal_matches_the_newer_comes_first(room):
    room.say("deadline Monday")
    room.say("deadline Friday")

    assert await room.find("deadline") == ["deadline Friday", "deadline Monday"]


async def test_an_answer_is_found_by_its_question_but_a_new_subject_is_not(room):
    session = room.session()
    room.say("Look up the door code", session, turn=1)
    room.say("4471", session, turn=1, kind=Kind.ANSWER, speaker="support")
    room.say("The door sticks", session, turn=2)
    room.say("Lunch is at noon", session, turn=3, speaker="Tom")

    assert set(await room.find("door code")) == {"Look up the door code", "4471", "The door sticks"}


async def test_a_persons_reply_is_found_by_the_question(room):
    session = room.session()
    room.say("Who is the landlord?", session)
    room.say("Globex", session, speaker="Tom")

    assert await room.find("landlord") == ["Who is the landlord?", "Globex"]


async def test_naming_a_speaker_or_a_month_lifts_a_match_but_makes_none(room):
    room.say("budget approved", speaker="Tom", said_at=datetime(2025, 1, 9, tzinfo=UTC))
    room.say("budget doubled", said_at=datetime(2025, 5, 9, tzinfo=UTC))
    room.say("budget frozen", said_at=datetime(2025, 6, 9, tzinfo=UTC))
    room.say("lunch is ready", speaker="Tom")

    assert (await room.find("May I see the budget?"))[0] == "budget frozen"
    assert (await room.find("the budget in May"))[0] == "budget doubled"
    assert await room.find("Tom's budget") == ["budget approved", "budget frozen", "budget doubled"]


async def test_naming_a_day_lifts_what_was_said_in_the_week_after(room):
    for day in (2, 12, 25):
        room.say(f"budget v{day}", said_at=datetime(2025, 5, day, tzinfo=UTC))

    for query in ("the budget on 9 May", "the budget of May 12th"):
        assert (await room.find(query))[0] == "budget v12"


async def test_a_match_is_lifted_by_a_better_one_in_its_conversation(room):
    session = room.session()
    for text in ("zeppelin hangar", "lunch", "coffee", "hangar north"):
        room.say(text, session)
    room.say("hangar south")

    assert await room.find("zeppelin hangar") == ["zeppelin hangar", "hangar north", "hangar south"]


async def test_a_common_word_crowds_out_neither_a_memory_nor_an_old_rare_match(room):
    room.remember("report format")
    room.say("zeppelin report")
    for number in range(10):
        room.say(f"report {number}")

    assert (await room.find("report"))[0] == "report format"
    assert (await room.find("zeppelin report"))[0] == "zeppelin report"


async def test_a_question_asked_often_does_not_bury_the_memory_that_answers_it(room, monkeypatch):
    monkeypatch.setattr(ranking, "_CANDIDATES_IF_ASKED", 3)
    memory = room.remember("Our retainer fee is 40k a year")
    for _ in range(5):
        room.say("What is our retainer fee?")

    assert (await room.find("What is our retainer fee?", limit=3))[0] == memory.text


@pytest.mark.parametrize(
    "greeting", ["hello", "Hi, how are you?", "Good morning!", "ok thanks", "你好", "👍"]
)
async def test_a_greeting_recalls_nothing(room, greeting):
    room.say(greeting)
    room.remember(f"Our retainer fee is 40k, {greeting}")

    assert len(await room.find(f"{greeting} What is our retainer fee?", automatic=True)) == 1
    assert await room.find(greeting, automatic=True) == []


async def test_one_shared_word_recalls_a_memory_but_not_a_line(room):
    room.say("I am drafting a birthday card")
    room.remember("Our retainer is 40k")
    message = "Remind me of our retainer, since I am drafting the Globex contract"

    assert len(await room.find(message)) == 2
    assert await room.find(message, automatic=True) == ["Our retainer is 40k"]
