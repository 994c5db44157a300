import re

from playwright.sync_api import expect


def test_the_tour_keeps_its_place_and_holds_the_second_time(chat):
    page = chat.page
    chat.press("Ask with no binding")
    expect(chat.routes.last).to_contain_text("unbound")
    page.reload()
    expect(page.locator("#lesson")).to_contain_text("There is no default assistant")
    chat.send("just typing")
    expect(page.locator("#lesson")).to_contain_text(
        re.compile(r"Step \d+ of \d+: Ask with no binding")
    )

    for times in (1, 2):
        chat.press("Next: Bind it as the admin")
        expect(chat.private_replies.filter(has_text="Bound")).to_have_count(times)
        chat.press("Ask with no binding")
        asked = page.locator(".exchange", has=page.locator(".typed", has_text="Is anyone there?"))
        expect(asked).to_have_count(times + 1)
        expect(asked.last).to_contain_text("unbound")

    for version in (2, 4):
        chat.press("Change a shared block")
        expect(chat.private_replies.last).to_contain_text(f"at version {version}")


def test_a_draft_stays_in_the_channel_where_it_was_typed(chat):
    chat.composer.fill("Acme’s price is 40")

    chat.press("Ask over at Globex")
    expect(chat.page.get_by_role("heading", name="#client-globex")).to_be_visible()
    expect(chat.composer).to_have_value("")

    chat.open("client-acme")
    expect(chat.composer).to_have_value("Acme’s price is 40")
