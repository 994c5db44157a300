"""A site on loopback. Its pages are plain text, which needs no converter."""

from aiohttp import web


def sitemap(*addresses, kind="urlset", changed=""):
    entry = "url" if kind == "urlset" else "sitemap"
    entries = "".join(
        f"<{entry}><loc>{each}</loc><lastmod>{changed}</lastmod></{entry}>" for each in addresses
    )
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'


class WebSite:
    def __init__(self):
        self.url = None
        self.pages = {}
        """By path: its content, or a status."""
        self.redirects = {}
        self.asked = []

    async def serve(self, request):
        self.asked.append(request.path)
        if request.path in self.redirects:
            return web.Response(status=301, headers={"Location": self.redirects[request.path]})
        page = self.pages.get(request.path, 404)
        if isinstance(page, int):
            return web.Response(status=page)
        content = page.encode() if isinstance(page, str) else page
        return web.Response(body=content, content_type="text/plain")
