from playwright.sync_api import expect


def go(page, section):
    page.get_by_role("navigation", name="Console").get_by_role("link", name=section).click()


def test_an_admin_signs_in_and_binds_a_refused_channel_by_keyboard(chat, enter):
    chat.open("random")
    chat.send("@bulkhead hello?")
    expect(chat.feed).to_contain_text("not set up here")
    page = enter()
    row = page.get_by_role("row", name="#random")
    expect(row).to_contain_text("unbound")

    go(page, "Refusals")
    expect(page.get_by_role("heading", name="Refusals")).to_be_visible()
    for key in ("Tab", "Enter", "Tab", "Tab", "s", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Bind #random")).to_be_focused()
    page.keyboard.press("Enter")

    expect(page.get_by_role("status")).to_contain_text("profile support, compartment random")
    go(page, "Routes")
    expect(row).to_contain_text("own")
    chat.send("@bulkhead and now?")
    expect(chat.routes.last).to_contain_text("support")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="You are signed out")).to_be_visible()


def test_an_admin_reviews_a_suggestion_and_reads_its_trace_on_a_phone(chat, enter):
    chat.press("Get a suggestion")
    expect(chat.private_replies.first).to_contain_text("Who would read it")
    page = enter()
    page.set_viewport_size({"width": 375, "height": 740})

    go(page, "Suggestions")
    page.get_by_role("link", name="Review acme").click()
    expect(page.locator("blockquote")).to_have_text("Acme pays its invoices in euros.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved as")
    chat.send("/bulkhead memory list")
    expect(chat.private_replies.last).to_contain_text("saved by Admin")

    go(page, "Runs")
    page.locator("a[href*='/runs/']").first.click()
    expect(page.get_by_role("main")).to_contain_text("memory_suggest")

    navigation = page.get_by_role("navigation", name="Console")
    for section in navigation.get_by_role("link").all_inner_texts():
        go(page, section)
        expect(page.get_by_role("heading", level=1)).to_have_text(section)
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, section
