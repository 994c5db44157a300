from playwright.sync_api import expect


def test_the_tour_approves_a_refund_that_another_profile_cannot_make(chat):
    chat.press("Approve a refund")
    buttons = chat.feed.locator(".buttons button")
    expect(buttons).to_have_text(["Approve", "Deny"], timeout=60_000)
    expect(chat.feed).to_contain_text('"ticket": "T-1"')
    chat.feed.get_by_role("button", name="Approve", exact=True).click()
    expect(chat.feed).to_contain_text("T-1 is refunded and closed")

    chat.open("client-globex")
    chat.send("@bulkhead refund T-2")
    expect(chat.feed).to_contain_text("may not be used here")
