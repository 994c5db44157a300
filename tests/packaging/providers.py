"""The model double, which also gives one fixed answer in Anthropic's and the Responses format."""

import json

from aiohttp import web

from tests.rig import Model

_USAGE = {"input_tokens": 1, "output_tokens": 1}


class Providers(Model):
    def env(self):
        return super().env() | {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": self.api_key,
            "OLLAMA_BASE_URL": self.base_url,
            "OLLAMA_API_KEY": self.api_key,
        }

    def _routes(self, app):
        app.router.add_post("/v1/messages", _anthropic_answer)
        app.router.add_post("/v1/responses", _responses_answer)
        super()._routes(app)


async def _anthropic_answer(request):
    model = (await request.json())["model"]
    message = {"id": "m", "type": "message", "role": "assistant", "model": model, "content": []}
    return _stream(
        message_start={"message": message | {"usage": _USAGE}},
        content_block_start={"index": 0, "content_block": {"type": "text", "text": ""}},
        content_block_delta={"index": 0, "delta": {"type": "text_delta", "text": "Yes"}},
        content_block_stop={"index": 0},
        message_delta={"delta": {"stop_reason": "end_turn"}, "usage": _USAGE},
        message_stop={},
    )


async def _responses_answer(request):
    model = (await request.json())["model"]
    response = {"id": "r", "object": "response", "created_at": 1, "model": model, "output": []}
    text = {"item_id": "m", "output_index": 0, "content_index": 0, "delta": "Yes"}
    events = {
        "response.created": {"response": response | {"status": "in_progress"}},
        "response.output_text.delta": text,
        "response.completed": {"response": response | {"status": "completed"}},
    }
    return _stream(**events)


def _stream(**events):
    lines = [
        f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n"
        for kind, fields in events.items()
    ]
    return web.Response(text="".join(lines), content_type="text/event-stream")
