from playwright.sync_api import expect


def test_the_tour_turns_a_spreadsheet_into_a_chart(chat):
    chat.press("Chart a spreadsheet")

    expect(chat.feed.get_by_role("link", name="sales.csv")).to_be_visible()
    expect(chat.feed).to_contain_text("South grew most, by 80%.", timeout=60_000)
    chart = chat.feed.get_by_role("img", name="growth.svg")
    expect(chart).to_have_js_property("naturalWidth", 440)

    as_a_guest = chart.evaluate("image => image.src").replace("=member", "=guest")
    assert chat.feed.page.request.get(as_a_guest).status == 404
