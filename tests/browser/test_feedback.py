from playwright.sync_api import expect

from tests.browser.console import PHONE, expect_done, expect_to_fit, press, visit

DESKTOP = {"width": 1280, "height": 800}


def expect_to_fit_both(page):
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        expect_to_fit(page)


def test_a_poor_answer_goes_from_a_thumb_to_a_tried_change_and_the_report(chat, enter):
    chat.send("@bulkhead When do you open?")
    chat.press("Rate as poor")
    chat.press("Add a comment")
    chat.page.get_by_label("What was wrong?").fill("It gave no hours.")
    chat.press("Submit")
    expect(chat.private_replies.last).to_contain_text("Thank you")

    page = enter()
    visit(page, "/compartments")
    page.get_by_role("link", name="acme", exact=True).click()
    page.get_by_role("link", name="Feedback").click()
    expect(page.get_by_text("It gave no hours.")).to_be_visible()
    press(page, "Save as a test")
    expect_done(page, "Saved as a test question")
    expect_to_fit_both(page)
    feedback = page.url

    page.get_by_role("link", name="Try a change of support").click()
    page.get_by_label("Persona").fill("Always give our hours.")
    expect_to_fit_both(page)
    press(page, "Try")
    expect(page.get_by_role("main")).to_contain_text("When do you open?")
    expect_to_fit_both(page)
    press(page, "Go live")
    expect_done(page, "now at version 2")

    page.goto(feedback)
    page.get_by_role("link", name="Report").click()
    expect(page.get_by_text("0 of 1 rating")).to_be_visible()
    expect_to_fit_both(page)
    page.get_by_role("link", name="Sheet to hand over").click()
    expect(page.get_by_role("img", name="A bar chart of questions")).to_be_visible()
    expect(page.get_by_role("link")).to_have_count(0)
    expect_to_fit_both(page)
    page.emulate_media(media="print")
    expect(page.get_by_text("To hand this over")).to_be_hidden()
