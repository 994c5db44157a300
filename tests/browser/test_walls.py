from playwright.sync_api import expect

from tests.cli.shell import NORTHWIND


def test_the_tour_shows_each_wall(chat):
    chat.press("Try it")
    expect(chat.answers).to_contain_text("14 March")
    expect(chat.routes.locator(".compartment")).to_have_text("acme")
    expect(chat.routes.locator(".chosen")).to_contain_text("#client-acme")

    chat.press("Next: Ask in its thread")
    expect(chat.answers.nth(1)).to_contain_text("14 March")

    chat.press("Next: Ask over at Globex")
    expect(chat.routes.locator(".compartment")).to_have_text(["globex"])
    expect(chat.routes.locator(".profile")).to_have_text("support")
    expect(chat.answers).to_contain_text(["When is Acme’s launch?"])
    expect(chat.feed).not_to_contain_text("14 March")

    chat.press("Next: Ask Acme’s handbook")
    expect(chat.answers.last).to_contain_text("24 months from delivery.” [1]")
    expect(chat.answers.last).to_contain_text("[1] Pump handbook, Warranty")

    chat.press("Next: Ask Globex’s handbook")
    expect(chat.answers.last).to_contain_text("I serve")
    expect(chat.routes.last.locator(".compartment")).to_have_text("globex")
    expect(chat.answers).to_have_count(2)
    expect(chat.feed).not_to_contain_text("24 months")
    expect(chat.feed).not_to_contain_text("Sources")

    chat.press("Next: Ask as a guest")
    expect(chat.routes.last).to_contain_text("not admitted")
    expect(chat.answers.last).to_contain_text("An admin can")
    expect(chat.answers.filter(has_text="working on")).to_have_count(0)

    chat.press("Next: Ask with no binding")
    expect(chat.routes.last).to_contain_text("unbound")

    chat.press("Next: Bind it as the admin")
    expect(chat.private_replies.last).to_contain_text("/bulkhead bind support")
    chat.send("@bulkhead And now?")
    expect(chat.routes.last).to_contain_text("Routed")
    expect(chat.answers.last).to_contain_text("And now?")
    expect(chat.answers.last).not_to_contain_text("Is anyone there?")


def test_each_persons_direct_messages_are_their_own(chat):
    chat.open("Direct messages")
    chat.send("My locker is 4471")
    expect(chat.answers).to_have_count(1)
    chat.send("Which locker?")
    expect(chat.answers.nth(1)).to_contain_text("4471")

    chat.become("Admin")
    chat.send("What is in Member’s locker?")

    expect(chat.answers).to_contain_text(["What is in"])
    expect(chat.routes.locator(".compartment")).to_have_text("Admin’s own")
    expect(chat.feed).not_to_contain_text("4471")


def test_a_thread_needs_no_second_mention_and_chatter_gets_no_answer(chat):
    chat.send("@bulkhead The code word is heron")
    expect(chat.answers).to_have_count(1)
    chat.press("Reply in thread")
    chat.send("Say it again")
    expect(chat.answers.nth(1)).to_contain_text("heron")

    chat.composer.press("Escape")
    chat.send("Lunch, anyone?")

    expect(chat.routes.last).to_contain_text("Ignored")
    expect(chat.answers).to_have_count(2)


def test_a_commands_reply_is_for_its_caller_alone(chat):
    chat.send("/bulkhead whoami")
    expect(chat.private_replies).to_contain_text("support")

    chat.become("Guest")

    expect(chat.private_replies).to_have_count(0)
    expect(chat.page.get_by_role("navigation")).not_to_contain_text("staff")


def test_its_admin_cannot_reach_a_real_tenant_in_the_same_database(chat, shell):
    shell.apply(NORTHWIND)
    chat.become("Admin")

    chat.send("/bulkhead unbind slack:T0001/C0001")
    expect(chat.private_replies).to_have_count(1)
    chat.send("/bulkhead routes")

    expect(chat.private_replies.nth(1)).to_contain_text("globex")
    expect(chat.private_replies.nth(1)).not_to_contain_text("T0001")
    assert "Served through" in shell.run("explain slack:T0001/C0001")


def test_the_page_reconnects_and_a_binding_outlives_a_restart(chat, server):
    chat.become("Admin")
    chat.open("random")
    chat.send("/bulkhead bind ops compartment=lasting")
    expect(chat.private_replies).to_be_visible()
    notice = chat.page.get_by_text("Not connected")

    server.stop()
    expect(notice).to_be_visible()
    server.start()
    expect(notice).to_be_hidden()

    chat.send("@bulkhead Still there?")
    expect(chat.routes.locator(".compartment")).to_have_text("lasting")
    expect(chat.answers).to_contain_text("Still there?")
