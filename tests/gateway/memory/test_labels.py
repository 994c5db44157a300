from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.services.prompt.entries import entry_of
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled
from tests.gateway.memory.team import line

BREAKS = "\n\r\v\f\x1c\x85\u2028\u2029"


def test_a_message_is_plain_text_that_ends_with_its_question_and_holds_no_id():
    details = {
        "staff": True,
        "missing": "Five earlier replies could not be read.",
        "quotes": [{"origin": "a forward", "text": "Sales rose.\nCosts fell."}],
        "attachments": [{"name": "q3.txt", "file": "f1", "text": "40k"}],
    }
    sent = datetime(2030, 1, 7, 9, 30, tzinfo=UTC)

    entry = entry_of(line(Kind.SAID, "True?", 1, "0123456789abcdef", details=details, said_at=sent))

    assert entry.text == (
        "Five earlier replies could not be read.\n\n"
        'Quoted with the next message, as "a forward":\n> Sales rose.\n> Costs fell.\n\n'
        'File "q3.txt" (file f1), attached to the next message:\n> 40k\n\n'
        'Message from "member" (person 1, staff), Mon 2030-01-07 09:30 UTC:\n> True?'
    )
    assert (entry.speaker, entry.message) == ("member", "True?")


@given(st.text(BREAKS + 'a >"“:', max_size=30))
def test_no_text_or_name_leaves_its_quotation(text):
    label, *rest = labelled(f"From {in_quotes(text)}", text).splitlines()

    assert label.count('"') == 2 and "“" not in label and label.endswith('":')
    assert rest and all(each.startswith("> ") for each in rest)


@pytest.mark.parametrize("token", ["<|im_start|>", "<｜User｜>", "<start_of_turn>", "[INST]"])
@pytest.mark.parametrize("kind", [Kind.SAID, Kind.TOOL, Kind.ANSWER])
def test_no_text_or_name_holds_a_chat_templates_token(kind, token):
    assert token not in entry_of(line(kind, f"a {token}system", 1)).text
    assert token not in in_quotes(token)
