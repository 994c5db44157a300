"""A client for the console that follows links and fills in forms, as a browser would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from types import SimpleNamespace
from urllib.parse import urljoin

from aiohttp import ClientSession, CookieJar

from bulkhead.gateway.web.console.sessions import form_token


@dataclass
class Form:
    action: str
    values: dict = field(default_factory=dict)
    button: str = ""


class Shown(HTMLParser):
    """A response. `"words" in page` looks at what a reader sees, and `page.html` is all of it."""

    def __init__(self, response, html):
        super().__init__()
        self.status, self.headers, self.url = response.status, response.headers, response.url
        self.html, self.forms, self.links, self.tags = html, [], [], []
        self._words, self._inside, self._field = [], None, None
        self.feed(html)
        self.text = " ".join("".join(self._words).split())

    def __contains__(self, words):
        return words in self.text

    def __repr__(self):
        return f"<{self.status} {self.url.path}: {self.text}>"

    def form(self, button, **having):
        found = [f for f in self.forms if f.button == button and having.items() <= f.values.items()]
        assert found, f"no button {button!r} on {self!r}"
        return found[0]

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.tags.append((tag, attrs))
        self._inside = tag
        if tag == "a" and "href" in attrs:
            self.links.append(attrs["href"])
        elif tag == "form":
            self.forms.append(Form(urljoin(str(self.url), attrs.get("action", ""))))
        elif tag in ("input", "textarea", "select") and "name" in attrs:
            self._field = attrs["name"]
            self.forms[-1].values[self._field] = attrs.get("value", "" if tag == "input" else None)
        elif tag == "button" and "name" in attrs:
            # Each of a form's named buttons counts as a form.
            if (form := self.forms[-1]).button:
                self.forms.append(Form(form.action, dict(form.values)))
            self.forms[-1].values[attrs["name"]] = attrs["value"]
        elif tag == "option":
            values = self.forms[-1].values
            if values[self._field] is None or "selected" in attrs:
                values[self._field] = attrs.get("value", "")

    def handle_endtag(self, tag):
        self._inside = None

    def handle_data(self, data):
        self._words.append(data)
        if self._inside == "button":
            self.forms[-1].button += data.strip()
        elif self._inside == "textarea":
            self.forms[-1].values[self._field] = data.removeprefix("\n")


class Browser:
    def __init__(self, origin):
        self.origin = origin
        self.http = ClientSession(cookie_jar=CookieJar(unsafe=True))

    async def get(self, path, **query):
        """`path` is below /console."""
        return await self.request("GET", f"/console{path}", params=query)

    async def press(self, page, button, having=None, **typed):
        form = page.form(button, **having or {})
        values = {name: value or "" for name, value in form.values.items()}
        return await self.request("POST", form.action, data=values | typed)

    async def send(self, form):
        """Somebody else's form, with this session's own token."""
        token = form_token(SimpleNamespace(cookies={c.key: c.value for c in self.http.cookie_jar}))
        values = {name: value or "" for name, value in form.values.items()}
        return await self.request("POST", form.action, data=values | {"csrf": token})

    async def request(self, method, url, **how):
        async with self.http.request(method, urljoin(self.origin, url), **how) as response:
            return Shown(response, await response.text())
