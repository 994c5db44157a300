"""A control of the console does what it says, and no more."""

from playwright.sync_api import expect

from tests.browser.console import expect_done, press, visit


def test_attach_detach_bind_and_inherit_do_only_that(enter):
    page = enter()
    visit(page, "/blocks/release")
    page.get_by_label("Compartments").fill("internal/ops, internal")
    press(page, "Attach")
    expect_done(page, "internal/ops still writes it")
    press(page, "Detach internal")
    expect_done(page, "still held there by internal/ops")
    press(page, "Stop writes by internal/ops")
    expect_done(page, "internal/ops no longer writes it")

    visit(page, "/routes/place?place=sandbox:demo/client-globex")
    press(page, "Pause")
    expect_done(page, "Paused")
    page.get_by_label("Profile").select_option("ops")
    press(page, "Bind")
    expect_done(page, "paused, profile ops")
    press(page, "Resume")
    expect_done(page, "Resumed")

    press(page, "Inherit")
    expect(page.get_by_role("main")).to_contain_text("There is nothing to inherit")
    page.get_by_role("link", name="Cancel").click()
    expect(page.get_by_role("main")).to_contain_text("It is served by its own binding")


def click_twice(page, label):
    """A browser may merge two quick clicks, so the form is also sent once beforehand."""
    button = page.get_by_role("button", name=label, exact=True)
    form = button.evaluate("b => [b.form.action, Object.fromEntries(new FormData(b.form))]")
    first = page.request.post(form[0], form=form[1], max_redirects=0)
    assert first.status == 303
    button.dblclick()


def test_an_erasure_lists_its_blocks_and_a_double_click_acts_once(enter):
    page = enter()
    visit(page, "/blocks")
    page.get_by_label("Label").fill("prices")
    page.get_by_label("Text").fill("Globex pays double.")
    click_twice(page, "Create")
    expect_done(page, "Made block prices")
    page.get_by_role("link", name="prices").click()
    page.get_by_label("Compartments").fill("globex")
    press(page, "Attach")
    compartment = page.get_by_role("link", name="globex").get_attribute("href").rpartition("/")[2]
    visit(page, f"/lifecycle?compartment={compartment}")
    page.get_by_label("Its data").select_option("erase")
    press(page, "Offboard…")
    expect(page.get_by_role("main")).to_contain_text("1 block that nobody else holds: prices")

    click_twice(page, "Confirm")

    expect_done(page, "Offboarded compartment globex")
    visit(page, "/blocks")
    expect(page.locator("tbody a")).to_have_text(["release"])
