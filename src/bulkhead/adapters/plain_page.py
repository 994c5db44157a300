"""What a browser is given on its way to another site's sign-in, and on its way back."""

from html import escape

from aiohttp import web

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font: 1.1rem/1.5 system-ui, sans-serif }}
body {{ max-width: 32rem; margin: 15vh auto; padding: 0 1rem }}
button {{ font: inherit; padding: .4rem 1.4rem }}
</style>
<h1>{title}</h1><p>{text}</p>{action}</html>"""


def page(title: str, text: str, action: str = "", *, status: int = 200) -> web.Response:
    """`action` is our own HTML."""
    body = _PAGE.format(title=escape(title), text=escape(text), action=action)
    return web.Response(text=body, content_type="text/html", status=status, headers=_HEADERS)


def send_away(to: str, cookie: str, value: str, *, minutes: int, public_url: str) -> web.Response:
    """With a cookie by which to know the browser when it returns."""
    response = web.Response(status=303, headers=_HEADERS | {"Location": to})
    is_secure = public_url.startswith("https:")
    response.set_cookie(
        cookie, value, max_age=minutes * 60, httponly=True, secure=is_secure, samesite="Lax"
    )
    return response
