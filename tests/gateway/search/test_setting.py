"""BULKHEAD_EMBEDDINGS, and the embedders that it opens."""

import os
import sys

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bulkhead.gateway.services.search import open_embedder
from bulkhead.gateway.services.search.embedder import TextRefused
from tests.gateway.search.office import ScriptedEmbedder

LOCAL_MODEL = os.environ.get("BULKHEAD_TEST_EMBEDDINGS")


class Service:
    """An `/embeddings` endpoint. It lists its vectors backwards, as the API allows, and leaves
    out an index of 0, as Gemini does."""

    def __init__(self):
        self.requests = []
        self.instead = None

    async def answer(self, request):
        body = await request.json()
        self.requests.append((request.headers["Authorization"], body["model"]))
        if self.instead:
            return self.instead()
        vectors = map(ScriptedEmbedder().vector, body["input"])
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        del data[0]["index"]
        return web.json_response({"object": "list", "data": data[::-1]})


@pytest.fixture
async def service(monkeypatch):
    service = Service()
    app = web.Application()
    app.router.add_post("/v1/embeddings", service.answer)
    async with TestServer(app, host="127.0.0.1") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", str(server.make_url("/v1")))
        monkeypatch.setenv("OPENAI_API_KEY", "test-key")
        yield service


@pytest.fixture
async def hosted(service):
    embedder = open_embedder("openai:small:v2")
    yield embedder
    await embedder.close()


@pytest.mark.parametrize("setting", [None, "", " "])
def test_no_setting_means_no_embedder(setting):
    assert open_embedder(setting) is None


@pytest.mark.parametrize("setting", ["yes", "openai", "openai:", "local:", ":", "other:a\nb"])
def test_a_bad_setting_is_refused_in_one_line(setting):
    with pytest.raises(ValueError, match="write local, local:FOLDER or openai:MODEL") as refusal:
        open_embedder(setting)

    assert "\n" not in str(refusal.value)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "bulkhead.gateway.services.search.local", raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)

    with pytest.raises(ValueError, match=r"pip install 'bulkhead-gateway\[embeddings\]'"):
        open_embedder("local")


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    with pytest.raises(ValueError, match="needs OPENAI_API_KEY"):
        open_embedder("openai:small")


async def test_a_hosted_model_finds_by_meaning(room, service, hosted):
    room = room.using(hosted)
    room.say("my car")
    room.say("my dog")

    await room.catch_up()

    assert await room.find("automobile \ud83d") == ["my car"]
    assert set(service.requests) == {("Bearer test-key", "small:v2")}


async def test_a_hosted_model_can_refuse_a_text(service, hosted):
    service.instead = lambda: web.json_response({"error": {"message": "too long"}}, status=400)

    with pytest.raises(TextRefused):
        await hosted.embed(["anything"])


@pytest.mark.parametrize(
    "reply",
    [
        lambda: web.Response(status=503),
        lambda: web.Response(text="<html>"),
        lambda: web.json_response({"data": []}),
        lambda: web.json_response({"data": [{"index": 0, "embedding": [None]}]}),
    ],
    ids=["down", "not JSON", "no vectors", "not numbers"],
)
async def test_keywords_answer_whatever_the_service_replies(room, service, hosted, reply):
    room = room.using(hosted)
    room.say("my car")
    service.instead = reply

    await room.catch_up()

    assert await room.find("car") == ["my car"]
    assert len(service.requests) == 2
    assert room.vectors() == []


@pytest.mark.skipif(not LOCAL_MODEL, reason="BULKHEAD_TEST_EMBEDDINGS is not set")
class TestLocalModel:
    async def test_it_finds_by_meaning(self, room):
        room = room.using(open_embedder(LOCAL_MODEL))
        room.remember("Ines cannot eat peanuts")
        room.say("The deploy failed on Friday")
        room.say("long " * 10_000)

        await room.catch_up()

        assert await room.find("food allergies") == ["Ines cannot eat peanuts"]

    def test_a_folder_without_a_model_is_refused(self, tmp_path):
        with pytest.raises(ValueError, match="must hold"):
            open_embedder(f"local:{tmp_path}")

        (tmp_path / "onnx").mkdir()
        for name in ("tokenizer.json", "onnx/model.onnx"):
            (tmp_path / name).write_text("broken")
        with pytest.raises(ValueError, match="the model cannot be used"):
            open_embedder(f"local:{tmp_path}")
