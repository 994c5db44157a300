"""A page that is out of date overwrites nothing."""

from playwright.sync_api import expect

from tests.browser.console import PHONE, apply, expect_done, expect_to_fit, in_two_tabs, press


def what_changed(page):
    return page.get_by_role("region", name="What changed")


def test_a_stale_profile_or_block_shows_what_changed_and_keeps_both_edits(enter, shell):
    apply(shell, 'models = ["openai-chat:other"]')
    first, stale = in_two_tabs(enter(), "/profiles/support")
    first.get_by_label("Persona").fill("You are newer.")
    press(first, "Save")
    expect_done(first, "version 2")

    stale.get_by_label("Model").select_option("openai-chat:other")
    press(stale, "Save")

    expect(what_changed(stale).locator("ins")).to_contain_text(["newer."])
    press(stale, "Go ahead")
    expect_done(stale, "I changed the model of")
    expect(stale.get_by_label("Persona")).to_have_value("You are newer.")
    press(stale, "Restore version 1")
    expect_done(stale, "version 4")
    expect(stale.get_by_label("Persona")).to_contain_text("You are the support assistant")

    first, stale = in_two_tabs(first, "/blocks/release")
    first.get_by_label("Review of writes").select_option("off")
    press(first, "Save")
    expect_done(first, "release")
    stale.set_viewport_size(PHONE)
    stale.get_by_label("Most characters").fill("500")
    press(stale, "Save")
    expect(what_changed(stale)).to_contain_text("Review of writes on off", use_inner_text=True)
    expect_to_fit(stale)

    first.get_by_label("Text").fill("Release window: Monday")
    press(first, "Save")
    expect_done(first, "version 2")
    press(stale, "Go ahead")
    expect(what_changed(stale).locator("ins")).to_have_text("Monday")
    press(stale, "Go ahead")

    expect(stale.get_by_label("Text")).to_have_value("Release window: Monday")
    expect(stale.get_by_label("Review of writes")).to_have_value("off")
    expect(stale.get_by_label("Most characters")).to_have_value("500")


def test_refusals_chooses_no_profile_and_does_not_bind_over_a_newer_binding(chat, enter):
    chat.open("random")
    chat.send("@bulkhead hello?")
    expect(chat.feed).to_contain_text("not set up here")
    first, stale = in_two_tabs(enter(), "/refusals")
    expect(first.get_by_label("Profile for #random")).to_have_value("")
    press(first, "Bind #random")
    expect(first.locator("select:invalid")).to_be_focused()
    first.get_by_label("Profile for #random").select_option("support")
    press(first, "Bind #random")
    expect_done(first, "profile support")

    stale.get_by_label("Profile for #random").select_option("ops")
    press(stale, "Bind #random")

    expect(what_changed(stale)).to_contain_text("support")
    chat.send("@bulkhead and now?")
    expect(chat.routes.last).to_contain_text("support")
    press(stale, "Go ahead")
    expect_done(stale, "profile ops, compartment random")
