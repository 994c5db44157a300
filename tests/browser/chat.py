"""The sandbox page, in the words of someone using it."""

from playwright.sync_api import expect


class Chat:
    def __init__(self, page):
        self.page = page
        self.composer = page.get_by_role("textbox", name="Message", exact=True)
        self.feed = page.get_by_role("log")
        self.answers = page.locator(".message.bot")
        self.private_replies = page.locator(".message.private")
        self.routes = page.get_by_role("complementary", name="Route")

    def become(self, name):
        self.page.get_by_role("radio", name=name).check()
        expect(self.page.locator("body")).to_have_attribute("data-person", name.lower())

    def open(self, channel):
        self.page.get_by_role("navigation").get_by_role("button", name=channel).click()

    def send(self, text):
        self.composer.fill(text)
        self.composer.press("Enter")

    def press(self, label):
        self.page.get_by_role("button", name=label).last.click()

    def context(self, question):
        """Unfolds the report beside a message."""
        exchange = self.page.locator(
            ".exchange", has=self.page.locator(".typed", has_text=question)
        )
        exchange.get_by_text("Context", exact=True).click()
        report = exchange.locator("details .prose")
        expect(report).to_be_visible()
        return report
