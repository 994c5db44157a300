import pytest

from bulkhead.adapters.slack.messages import files_in, quotes_in, text_of_app
from bulkhead.routing.envelopes import Quote


def rich(*runs):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [*runs]}]}


def text(words, kind="text"):
    return {"type": kind, "text": words}


TABLE = {
    "type": "table",
    "rows": [
        [text("Region", "raw_text"), text("", "raw_text"), text("Sales", "raw_text")],
        [rich(text("North "), {"type": "user", "user_id": "U1"}), None, rich(text("12"))],
    ],
}


@pytest.mark.parametrize("raw", [{"blocks": [TABLE]}, {"attachments": [{"blocks": [TABLE]}]}])
def test_a_table_keeps_its_columns(raw):
    assert quotes_in(raw, "UB") == (Quote("a table", "Region |  | Sales\nNorth <@U1> |  | 12"),)


def test_a_share_is_read_with_its_files_and_a_mere_link_to_a_message_is_not():
    copy = {"message": {"blocks": [rich(text("at noon"))]}}
    link = {"is_msg_unfurl": True, "author_name": "Ann", "message_blocks": [copy]}
    link["files"] = [{"id": "F1"}]
    linked, shared = {"attachments": [link]}, {"attachments": [link | {"is_share": True}]}

    assert quotes_in(shared, "UB") == (Quote("a forwarded message by Ann", "at noon"),)
    assert files_in(shared) == [{"id": "F1"}]
    assert not quotes_in(linked, "UB") and not files_in(linked)


def test_an_apps_poll_is_read_from_its_blocks():
    button = {"type": "button", "text": text("Vote", "plain_text"), "value": "hidden"}
    blocks = [
        {"type": "header", "text": text("Lunch?", "plain_text")},
        {"type": "section", "text": text("Fish &amp; chips", "mrkdwn"), "accessory": button},
        {"type": "context", "elements": [text("3 votes", "mrkdwn")]},
    ]

    shown = text_of_app({"text": "New poll", "blocks": blocks}, "UB")

    assert shown == "Lunch?\nFish & chips\nVote\n3 votes"


@pytest.mark.parametrize(
    ("run", "read"),
    [
        ({"type": "channel", "channel_id": "C1"}, "<#C1>"),
        ({"type": "usergroup", "usergroup_id": "S1"}, "<@&S1>"),
        ({"type": "broadcast", "range": "here"}, "@here"),
        ({"type": "emoji", "name": "tada"}, ":tada:"),
        ({"type": "link", "url": "https://a.example"}, "https://a.example"),
        ({"type": "link", "url": "https://a.example", "text": "docs"}, "docs (https://a.example)"),
        ({"type": "date", "timestamp": 1, "fallback": "1 March"}, "1 March"),
    ],
)
def test_rich_text_reads_as_typed_text_does(run, read):
    assert text_of_app({"blocks": [rich(text("See "), run)]}, "UB") == f"See {read}"


def test_lists_pictures_and_numbers_are_put_into_words():
    items = [rich(text(words))["elements"][0] for words in ("North", "South")]
    numbers = [{"type": "raw_number", "value": 0}, text("5%", "raw_number") | {"value": 0.05}]
    blocks = [
        {"type": "rich_text", "elements": [{"type": "rich_text_list", "elements": items}]},
        {"type": "image", "image_url": "https://a.example/c.png", "alt_text": "Sales by month"},
        {"type": "table", "rows": [numbers]},
    ]

    assert text_of_app({"blocks": blocks}, "UB") == "- North\n- South\n(image: Sales by month)"
    assert quotes_in({"blocks": blocks}, "UB") == (Quote("a table", "0 | 5%"),)
