"""The console, in the words of someone using it."""

from playwright.sync_api import expect

PHONE = {"width": 375, "height": 740}


def visit(page, path):
    page.goto(page.url.partition("/console/")[0] + "/console" + path)


def in_two_tabs(page, path):
    visit(page, path)
    other = page.context.new_page()
    other.goto(page.url)
    return page, other


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def expect_done(page, words):
    expect(page.get_by_role("status")).to_contain_text(words)


def expect_to_fit(page):
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def apply(shell, text):
    shell.apply(f'tenant = "sandbox"\nspaces = ["sandbox:demo"]\n{text}')
