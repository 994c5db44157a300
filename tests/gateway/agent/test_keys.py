"""Which key pays for a model, and which address it goes to."""

import pytest
from pydantic import ValidationError

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.engine.agent.request import Payer
from tests.gateway.agent.asking import answer, profile
from tests.rig import Failure
from tests.rig.providers import Providers


@pytest.fixture
async def local():
    async with Providers() as double:
        double.api_key = ""
        yield double


@pytest.mark.parametrize("secret", ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"])
async def test_a_compartments_azure_key_pays(model, turn, monkeypatch, secret):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.base_url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "the-operators")
    model.api_key = ""

    await answer(turn, profile("azure:gpt-4o"))
    await answer(turn, profile("azure:gpt-4o"), Payer(secrets={secret: "the-clients"}))

    keys = [prompt.headers["authorization"] for prompt in model.requests]
    assert keys == ["Bearer the-operators", "Bearer the-clients"]


async def test_a_local_model_falls_back_to_a_hosted_one_and_each_gets_its_own_key(
    model, local, turn
):
    chosen = profile("openai-chat:small", "openai-chat:hosted")
    settings = {
        "model_urls": f"openai-chat:small={local.base_url}",
        "model_keys": "openai-chat:small=bG9jYWw=",
    }
    local.script("Local.", Failure(400))
    model.script("Hosted.")

    assert [await answer(turn, chosen, **settings) for _ in range(2)] == ["Local.", "Hosted."]
    assert local.last.headers["authorization"] == "Bearer bG9jYWw="
    assert [each.headers["authorization"] for each in model.requests] == [f"Bearer {model.api_key}"]


@pytest.mark.parametrize("provider", ["openai-chat", "openai", "anthropic", "ollama", "azure"])
async def test_no_other_key_goes_to_a_models_own_address(model, local, turn, monkeypatch, provider):
    keys = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OLLAMA_API_KEY", "AZURE_OPENAI_API_KEY"]
    for variable in [*keys, "ANTHROPIC_AUTH_TOKEN", "OPENAI_ADMIN_KEY", "AZURE_OPENAI_AD_TOKEN"]:
        monkeypatch.setenv(variable, "hush")
    for variable in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(variable, "X-Proxy-Key: hush\nAuthorization: Bearer hush")
    name, url = f"{provider}:small", local.url if provider == "anthropic" else local.base_url
    client = Payer(secrets=dict.fromkeys(keys, "hush"))

    await answer(turn, profile(name), client, model_urls=f"{name}={url}")

    assert "hush" not in str(local.last.headers) and not model.requests


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"model_urls": "http://localhost:8080/v1"}, "write MODEL="),
        ({"model_urls": "openai-chat:small=localhost:8080"}, "write a web address"),
        ({"model_keys": "openai-chat:small=hush"}, "no address in BULKHEAD_MODEL_URLS"),
    ],
)
def test_a_bad_address_or_a_key_with_no_address_is_refused(settings, fault):
    with pytest.raises(ValidationError, match=fault):
        Settings(**settings)
