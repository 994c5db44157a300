"""What the operator is told about a model that does not work."""

import pytest

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent.models import Models, NotSetUp
from bulkhead.gateway.engine.agent.probe import how_to_set_up, probe_model
from tests.rig import Answer, Failure

MAIN = "openai-chat:main"


async def test_each_way_to_fail_comes_with_its_mend(model):
    loaded = Models(Settings())

    async def problem(step):
        model.script(step)
        return await probe_model(loaded, MAIN, "You help.", ())

    assert await problem("Nine.") is None
    # All that it was allowed went on thinking, which a real turn has room for.
    assert await problem(Answer(reasoning="Let me see.", finish_reason="length")) is None
    assert await problem(Answer("")) == f"{MAIN} gave an empty answer."
    assert "Check any proxy" in await problem(Answer("Nine", unfinished=True))
    assert "too small a window" in await problem(Failure(400, code="context_length_exceeded"))
    assert "Check the network" in await problem(Answer("At nine, I believe", cut_after=1))


@pytest.mark.parametrize(
    ("name", "variable"), [(MAIN, "OPENAI_API_KEY"), ("ollama:main", "OLLAMA_BASE_URL")]
)
async def test_a_variable_that_is_not_set_is_named(monkeypatch, name, variable):
    monkeypatch.delenv(variable, raising=False)

    with pytest.raises(NotSetUp) as failure:
        await Models(Settings()).load(name)

    advice = how_to_set_up(name, failure.value)
    assert advice == f"{name} needs {variable}. Set it in the environment or in .env."


def test_a_missing_client_names_the_extra_that_brings_it_if_there_is_one():
    error = NotSetUp("Please install its package")
    error.__cause__ = ImportError()

    assert "pip install 'bulkhead-gateway[google]'" in how_to_set_up("google-cloud:gemini", error)
    assert how_to_set_up("cohere:command", error) == "Please install its package"
