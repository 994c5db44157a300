"""The sandbox has no sign-in, so it serves only its own page, on this machine."""

from functools import wraps
from ipaddress import IPv6Address, ip_address

from aiohttp import web
from aiohttp.typedefs import Handler

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guarded(handler: Handler) -> Handler:
    """Not a middleware, since the application's other pages have rules of their own."""

    @wraps(handler)
    async def handle(request: web.Request) -> web.StreamResponse:
        refusal = _refusal(request)
        return await handler(request) if refusal is None else refusal

    return handle


def problem(status: int, text: str) -> web.Response:
    return web.json_response({"error": text}, status=status, headers=HEADERS)


def _refusal(request: web.Request) -> web.Response | None:
    # The Host header stops a site that points its own name at this machine.
    if not _is_loopback(request.remote or "") or not _names_loopback(request):
        return problem(403, "The sandbox answers only on this machine, at a loopback address.")
    if _is_from_another_site(request):
        return problem(403, "The sandbox answers only its own page.")
    # Another site cannot send JSON without first asking leave, which is never given.
    if request.method == "POST" and request.content_type != "application/json":
        return problem(415, "Send JSON.")
    return None


def _is_from_another_site(request: web.Request) -> bool:
    own_origin = f"{request.scheme}://{request.host}"
    if request.headers.get("Origin", own_origin) != own_origin:
        return True
    follows_link = request.path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
    site = request.headers.get("Sec-Fetch-Site", "none")
    return site not in ("same-origin", "none") and not follows_link


def _names_loopback(request: web.Request) -> bool:
    host = request.headers.get("Host", "").lower()
    name, _, port = host.rpartition(":")
    if not port.isdigit():
        name = host
    return name == "localhost" or _is_loopback(name.removeprefix("[").removesuffix("]"))


def _is_loopback(text: str) -> bool:
    try:
        address = ip_address(text)
    except ValueError:
        return False
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped.is_loopback
    return address.is_loopback
