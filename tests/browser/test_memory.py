from playwright.sync_api import expect


def test_the_tour_saves_a_suggestion_and_it_stays_in_its_compartment(chat):
    chat.press("Get a suggestion")
    offer = chat.private_replies.first
    expect(offer.locator("blockquote")).to_have_text("Acme pays its invoices in euros.")
    expect(offer).to_contain_text("Who would read it")
    expect(offer.locator(".buttons button")).to_have_text(["Save", "Dismiss"])
    chat.press("Save")
    expect(offer.locator(".buttons")).to_have_count(0)

    chat.press("Next: See what it recalls")
    used = chat.context("Which currency").get_by_role("listitem")
    expect(used.filter(has_text="saved by Member")).to_contain_text("in euros")

    chat.press("Next: Search at Globex")
    expect(chat.private_replies).to_contain_text(["memory search euros"])
    expect(chat.feed).not_to_contain_text("invoices")


def test_what_was_dismissed_is_no_memory_and_is_not_offered_again(chat):
    chat.open("client-globex")
    buttons = chat.feed.locator(".buttons button")
    chat.send("@bulkhead note that Globex dislikes tests")
    expect(buttons).to_have_text(["Save", "Dismiss"])
    chat.press("Dismiss")
    expect(buttons).to_have_count(0)

    chat.send("@bulkhead Note that Globex dislikes tests!")

    expect(chat.context("Globex dislikes tests!")).not_to_contain_text("saved by")
    expect(chat.answers.last).to_contain_text("dismissed")
    expect(buttons).to_have_count(0)
