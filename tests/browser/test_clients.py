"""Onboarding, a compartment's voice, review and handoff, in the sandbox and the console."""

import pytest
from playwright.sync_api import expect

from tests.browser.console import PHONE, apply, expect_done, expect_to_fit, press, visit

TRACKER = """
profiles.support.tools = { crm_lookup = "allow" }
[tool_servers.crm]
url = "http://127.0.0.1:9/mcp"
headers = { Authorization = "Bearer ${secret:CRM_TOKEN}" }
"""


def test_the_tour_shows_review_and_handoff(chat):
    chat.press("Ask under review")
    expect(chat.feed).to_contain_text("discount")
    chat.press("Review it as staff")
    expect(chat.feed).to_contain_text("waits for review")
    chat.feed.get_by_role("button", name="Edit", exact=True).click()
    chat.page.get_by_label("What to send").fill("Ten percent, this month.")
    chat.press("Submit")
    expect(chat.feed).to_contain_text("Sent to")

    chat.press("Call for a person")
    expect(chat.answers).to_contain_text(["Initech Helper"])
    expect(chat.answers).to_contain_text(["Ten percent, this month."])
    expect(chat.feed).to_contain_text("calling a member of staff")
    chat.become("Member")
    chat.open("staff")
    chat.feed.get_by_role("button", name="Hand back").click()
    expect(chat.feed).to_contain_text("again.")


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE], ids=["desktop", "phone"])
def test_a_new_client_is_set_up_in_the_console(enter, shell, size):
    apply(shell, TRACKER)
    page = enter()
    page.set_viewport_size(size)
    visit(page, "/onboarding")
    page.get_by_label("New template’s name").fill("retainer")
    page.get_by_label("Profile").select_option("support")
    press(page, "Create")
    page.get_by_role("link", name="retainer").click()
    page.get_by_label("Display name").fill("<b>Helper</b>")
    page.get_by_label("Caps").fill("dollars = 50")
    press(page, "Save")
    expect_done(page, "dollars = 50")
    expect_to_fit(page)

    visit(page, "/onboarding")
    page.get_by_label("Client’s name").fill("hooli")
    page.get_by_label("Channel").select_option(label="#random")
    page.locator("select[name=template]").select_option("retainer")
    press(page, "Onboard")
    expect_done(page, "CRM_TOKEN")
    expect_to_fit(page)
    page.locator("section", has_text="hooli’s tools").get_by_label("CRM_TOKEN", exact=True).fill(
        "t0ps3cret-value"
    )
    press(page, "Keep CRM_TOKEN for hooli")
    expect_done(page, "Kept CRM_TOKEN")
    assert "t0ps3cret" not in page.content()

    visit(page, "/compartments")
    page.get_by_role("link", name="hooli").click()
    page.get_by_role("link", name="Voice").click()
    expect(page.get_by_label("Name")).to_have_value("<b>Helper</b>")
    stale = page.context.new_page()
    stale.goto(page.url)
    page.get_by_label("Name").fill("")
    page.get_by_label("Instructions").fill("Answer in German.")
    press(page, "Save")
    expect_done(page, "Name: the bot’s")
    expect_to_fit(page)
    press(stale, "Save")
    expect(stale.get_by_role("region", name="What changed")).to_contain_text("German")

    page.get_by_role("link", name="Staff", exact=True).click()
    page.get_by_label("Staff place").select_option(label="#staff")
    page.locator("select[name=review]").select_option("on")
    press(page, "Save")
    expect_done(page, "Review is on")
    expect_to_fit(page)
