from playwright.sync_api import expect


def test_the_tour_changes_a_block_for_two_assistants(chat):
    chat.press("Ask Globex’s assistant")
    expect(chat.answers.last).to_contain_text("Release window: Friday")

    chat.press("Change a shared block")
    expect(chat.private_replies).to_contain_text(["at version 2"])
    for step in ("Next: Ask Acme’s assistant", "Next: Ask Globex’s assistant"):
        chat.press(step)
        expect(chat.answers.last).to_contain_text("Release window: Monday")
