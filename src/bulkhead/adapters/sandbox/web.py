"""Serves the page at `/`, and its files and API under `/sandbox/`."""

from importlib.resources import files
from pathlib import PurePath

from aiohttp import web
from pydantic import ValidationError

from bulkhead.adapters.sandbox import requests, views
from bulkhead.adapters.sandbox.adapter import SandboxAdapter
from bulkhead.adapters.sandbox.demo import PEOPLE
from bulkhead.adapters.sandbox.guard import HEADERS, guarded, problem
from bulkhead.adapters.sandbox.stream import Streams
from bulkhead.adapters.sandbox.visitor import Mistake, Visitor
from bulkhead.routing.ids import MessageId, UserId

# The system's own table can be wrong, and a browser will not run a module of the wrong type.
_CONTENT_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_NOT_RUNNING = "Bulkhead is starting or stopping. Try again in a moment."
_NO_SUCH_PERSON = "There is no such person."


def install(app: web.Application, adapter: SandboxAdapter) -> None:
    site = _Site(adapter)
    app.router.add_get("/", guarded(site.file))
    app.router.add_get("/sandbox/page/{name}", guarded(site.file))
    app.router.add_get("/sandbox/files/{entry}", guarded(site.posted_file))
    app.router.add_get("/sandbox/events", guarded(site.events), allow_head=False)
    app.router.add_post(f"/sandbox/{{name:{'|'.join(requests.BY_NAME)}}}", guarded(site.act))
    app.on_shutdown.append(site.streams.close)


class _Site:
    def __init__(self, adapter: SandboxAdapter) -> None:
        self._adapter = adapter
        self.streams = Streams(adapter.workspace)
        self._files = {
            file.name: file.read_bytes()
            for file in files("bulkhead.adapters.sandbox").joinpath("page").iterdir()
            if PurePath(file.name).suffix in _CONTENT_TYPES
        }

    async def file(self, request: web.Request) -> web.Response:
        name = request.match_info.get("name", "index.html")
        if name not in self._files:
            return problem(404, "There is no such file.")
        content_type = _CONTENT_TYPES[PurePath(name).suffix]
        return web.Response(
            body=self._files[name], content_type=content_type, charset="utf-8", headers=HEADERS
        )

    async def posted_file(self, request: web.Request) -> web.Response:
        entry = self._adapter.workspace.get(MessageId(request.match_info["entry"]))
        user = UserId(request.query.get("person", ""))
        if entry is None or entry.file is None or not entry.is_visible_to(user):
            return problem(404, "There is no such file.")
        # Code made it, so it is never opened as a page of this site.
        headers = HEADERS | {"Content-Disposition": "attachment"}
        content_type = entry.file.image_type or "application/octet-stream"
        return web.Response(body=entry.file.content, content_type=content_type, headers=headers)

    async def events(self, request: web.Request) -> web.StreamResponse:
        user = UserId(request.query.get("person", ""))
        if user not in PEOPLE:
            return problem(400, _NO_SUCH_PERSON)
        if self._adapter.receiver is None:
            return problem(503, _NOT_RUNNING)
        directory = views.directory(user, self._adapter.receiver.commands)
        return await self.streams.serve(request, user, directory)

    async def act(self, request: web.Request) -> web.Response:
        kind = requests.BY_NAME[request.match_info["name"]]
        try:
            asked = kind.model_validate_json(await request.read())
        except ValidationError:
            return problem(400, "The sandbox could not read that request.")
        if asked.person not in PEOPLE:
            return problem(400, _NO_SUCH_PERSON)
        if self._adapter.receiver is None:
            return problem(503, _NOT_RUNNING)
        visitor = Visitor(self._adapter, self._adapter.receiver, asked.person)
        try:
            return web.json_response({"result": await asked.carry_out(visitor)}, headers=HEADERS)
        except Mistake as mistake:
            return problem(400, str(mistake))
