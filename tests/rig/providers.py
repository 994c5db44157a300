"""The model double, which is also Ollama, and says "Yes" in Anthropic's and the Responses API."""

import json

from aiohttp import web

from .model import Model
from .model_script import Prompt

_USAGE = {"input_tokens": 1, "output_tokens": 1}


class Providers(Model):
    def __init__(self):
        super().__init__()
        self.finishes = True
        """Whether the fixed answers come with their last events."""
        self.ollama_window = 4_096
        self.ollama_loaded = set()

    def env(self):
        return super().env() | {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": self.api_key,
            "OLLAMA_BASE_URL": self.base_url,
            "OLLAMA_API_KEY": self.api_key,
        }

    def _routes(self, app):
        app.router.add_post("/v1/messages", self._anthropic_answer)
        app.router.add_post("/v1/responses", self._responses_answer)
        app.router.add_post("/api/generate", self._ollama_load)
        app.router.add_get("/api/ps", self._ollama_running)
        super()._routes(app)

    async def _model_asked(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.requests.append(Prompt(await request.json(), headers))
        return self.last.model

    async def _anthropic_answer(self, request):
        model = await self._model_asked(request)
        message = {"id": "m", "type": "message", "role": "assistant", "model": model, "content": []}
        events = {
            "message_start": {"message": message | {"usage": _USAGE}},
            "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
            "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": "Yes"}},
            "content_block_stop": {"index": 0},
        }
        if self.finishes:
            events["message_delta"] = {"delta": {"stop_reason": "end_turn"}, "usage": _USAGE}
            events["message_stop"] = {}
        return _stream(events)

    async def _responses_answer(self, request):
        model = await self._model_asked(request)
        response = {"id": "r", "object": "response", "created_at": 1, "model": model, "output": []}
        text = {"item_id": "m", "output_index": 0, "content_index": 0, "delta": "Yes"}
        events = {
            "response.created": {"response": response | {"status": "in_progress"}},
            "response.output_text.delta": text,
        }
        if self.finishes:
            events["response.completed"] = {"response": response | {"status": "completed"}}
        return _stream(events)

    async def _ollama_load(self, request):
        name = (await request.json())["model"]
        self.ollama_loaded.add(name if ":" in name else f"{name}:latest")
        return web.json_response({"model": name, "done": True, "done_reason": "load"})

    async def _ollama_running(self, request):
        window = {"context_length": self.ollama_window} if self.ollama_window else {}
        return web.json_response({"models": [{"name": n} | window for n in self.ollama_loaded]})


def _stream(events):
    lines = [
        f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n"
        for kind, fields in events.items()
    ]
    return web.Response(text="".join(lines), content_type="text/event-stream")
