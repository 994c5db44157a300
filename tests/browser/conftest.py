import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chat import Chat
from tests.browser.server import Server
from tests.cli.conftest import shell  # noqa: F401

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium on PATH: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def server(database):
    server = Server(database)
    server.start()
    yield server
    server.stop()


@pytest.fixture
def chat(browser, server):
    """Every test also fails on a script error, a breach of the CSP or a request to another site."""
    problems = []

    def check_request(request):
        if not request.url.startswith(server.url):
            problems.append(request.url)

    def check_console(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", check_request)
        page.on("console", check_console)
        page.goto(server.url)
        expect(page.get_by_role("heading", name="#client-acme")).to_be_visible()
        yield Chat(page)
    assert problems == []


@pytest.fixture
def enter(chat):
    """Opens the console from the sandbox, in a tab that keeps to the rules of `chat`."""
    problems = []

    def check_console(message):
        is_a_refused_form = message.location["url"].endswith("/console/command")
        if message.type == "error" and not is_a_refused_form:
            problems.append(message.text)

    def sign_in():
        chat.press("Console")
        with chat.page.context.expect_page() as opened:
            chat.page.get_by_role("link", name="Open the console").last.click()
        page = opened.value
        page.on("console", check_console)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("heading", name="Routes")).to_be_visible()
        return page

    yield sign_in
    assert problems == []
