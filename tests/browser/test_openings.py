"""Every opening can be found on Walls."""

from playwright.sync_api import expect

from tests.browser.console import PHONE, apply, expect_to_fit, press, visit

CLIENTS = [f"client-{number:02}" for number in range(60)]


def a_big_tenant():
    """`zz-prices` has the fewest holders and the last label, so there is no room to draw it."""
    lines = [
        f'[[bindings]]\nplace = "sandbox:demo/{name}"\nprofile = "support"\ncompartment = "{name}"'
        for name in CLIENTS
    ]
    lines += [f'[blocks.all-{n:02}]\ntext = "x"\nreaders = {CLIENTS[:3]}' for n in range(25)]
    lines += [f'[blocks.all-25]\ntext = "x"\nreaders = {CLIENTS}']
    lines += ['[blocks.zz-notes]\ntext = "x"\nwriter = "client-58"\nreaders = ["internal"]']
    lines += ['[blocks.zz-prices]\ntext = "x"\nwriter = "client-59"\nreaders = ["client-58"]']
    return "\n".join(lines)


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    press(page, "Search")


def test_a_block_that_two_clients_share_is_found_among_many_on_a_phone(enter, shell):
    apply(shell, a_big_tenant())
    page = enter()
    page.set_viewport_size(PHONE)
    visit(page, "/walls")
    blocks = page.get_by_role("region", name="shared block")
    prices = blocks.locator("tr", has_text="zz-prices")
    expect(blocks.get_by_role("heading")).to_have_text("29 shared blocks")
    expect_to_fit(page)

    blocks.get_by_role("link", name="Next").click()
    expect(prices).to_be_in_viewport()
    expect(prices.locator("[data-label='Written by']")).to_have_text("client-59")
    expect(prices.locator("[data-label='Read by']")).to_have_text("client-58")

    search(page, "prices")
    expect(blocks.get_by_role("heading")).to_have_text("1 shared block")
    expect(page.locator(".walls .block", has_text="zz-prices")).to_be_visible()
    page.get_by_text("The same as a table").click()
    reader = page.locator("details tr", has_text="client-58")
    expect(reader).to_contain_text("reads zz-prices")
    expect_to_fit(page)

    search(page, "all-25")
    blocks.get_by_role("link", name="54 more").click()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("row", name="client-59")).to_contain_text("reads")
    expect_to_fit(page)
