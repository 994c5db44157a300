from playwright.sync_api import expect


def test_the_keyboard_alone_mentions_the_bot_and_writes_a_command(chat):
    keyboard = chat.page.keyboard
    chat.composer.focus()

    def complete(typed, hint):
        keyboard.type(typed)
        expect(chat.page.get_by_role("option").first.locator("code")).to_have_text(hint)
        keyboard.press("Tab")

    complete("@b", "@bulkhead")
    keyboard.type("one")
    keyboard.press("Shift+Enter")
    keyboard.type("two")
    expect(chat.composer).to_have_value("@bulkhead one\ntwo")
    keyboard.press("Enter")
    expect(chat.answers).to_contain_text("two")

    chat.become("Admin")
    chat.composer.focus()
    complete("/bulkhead bi", "bind")
    complete("su", "support")
    complete("adm", "admit=")
    expect(chat.composer).to_have_value("/bulkhead bind support admit=")


def test_a_form_changes_the_persona(chat):
    chat.become("Admin")
    chat.send("/bulkhead profile edit support")
    form = chat.private_replies.get_by_role("form")
    form.get_by_role("textbox").first.fill("You speak like a pirate.")
    chat.press("Submit")
    expect(form).to_have_count(0)
    expect(chat.private_replies).to_be_visible()

    chat.send("@bulkhead Who are you?")

    expect(chat.answers).to_contain_text("You speak like a pirate.")


def test_what_people_write_stays_text(chat):
    text = "<img id=planted src=x> **not bold** [not a link](x)"

    chat.send(f"@bulkhead {text}")

    expect(chat.page.locator(".typed")).to_have_text(f"@bulkhead {text}")
    expect(chat.answers).to_contain_text(text)
    expect(chat.page.locator("#planted")).to_have_count(0)


def test_a_mistake_is_explained_and_the_text_is_kept(chat):
    chat.send("/bulkhed help")

    expect(chat.page.get_by_role("alert")).to_contain_text("/bulkhead help")
    expect(chat.composer).to_have_value("/bulkhed help")


def test_it_fits_a_phone_and_follows_the_dark_setting(chat):
    def background():
        return chat.page.evaluate("() => getComputedStyle(document.body).backgroundColor")

    light = background()
    chat.page.emulate_media(color_scheme="dark")
    chat.page.set_viewport_size({"width": 360, "height": 700})
    chat.press("@bulkhead")
    chat.page.keyboard.insert_text("long" * 60)
    chat.press("Send")
    expect(chat.answers).to_contain_text("longlong")

    assert background() != light
    expect(chat.composer).to_be_in_viewport(ratio=1)
    for part in chat.page.locator("html, #scroller").all():
        assert part.evaluate("part => part.scrollWidth <= part.clientWidth")
