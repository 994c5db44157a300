"""An agent built on the official A2A SDK, on loopback."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

import uvicorn
from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, Part
from google.protobuf.json_format import MessageToDict
from starlette.applications import Starlette
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from tests.e2e.tools.steps import _Uvicorn, listener
from tests.rig import until


@asynccontextmanager
async def served(app, opened):
    server = _Uvicorn(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    running = asyncio.create_task(server.serve([opened]))
    await until(lambda: server.started, 30)
    try:
        yield
    finally:
        server.should_exit = True
        await running


class SdkAgent(AgentExecutor):
    def __init__(self, url):
        self.url = url
        self.asked, self.cancelled, self.paths = [], [], []
        interface = AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")
        self.card = AgentCard(
            name="Test",
            supported_interfaces=[interface],
            capabilities=AgentCapabilities(streaming=True),
        )

    async def work(self, task):
        await task.add_artifact([Part(text="Served.")])
        await task.complete()

    def does(self, work):
        self.work = work

    async def execute(self, context, events):
        asked = SimpleNamespace(
            id=context.message.message_id,
            context=context.context_id,
            text=context.get_user_input(),
            credential=context.call_context.state["headers"].get("authorization"),
            **MessageToDict(context.message.metadata)["bulkhead"],
        )
        self.asked.append(asked)
        await events.enqueue_event(new_task_from_user_message(context.message))
        await self.work(TaskUpdater(events, context.task_id, context.context_id))

    async def cancel(self, context, events):
        self.cancelled.append(context.context_id)
        await TaskUpdater(events, context.task_id, context.context_id).cancel()

    def app(self):
        handler = DefaultRequestHandler(self, InMemoryTaskStore(), self.card)
        routes = [
            Route("/file", lambda request: Response(b"fetched")),
            Route("/moved", lambda request: RedirectResponse(request.query_params["to"])),
            *create_agent_card_routes(self.card),
            *create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True),
            *create_rest_routes(handler),
        ]
        routed = Starlette(routes=routes)

        async def noting_paths(scope, receive, send):
            if scope["type"] == "http":
                self.paths.append(scope["path"])
            await routed(scope, receive, send)

        return noting_paths


@asynccontextmanager
async def running_agent():
    opened, url = listener()
    agent = SdkAgent(url)
    async with served(agent.app(), opened):
        yield agent
