"""The models that may be named in chat or in the console."""

from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip, did_you_mean, one_of
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.roles import Tenant

UNSET = ("default", "none")


def listed_models(call: Call) -> list[str]:
    """Chat may not name any other: a model's name decides which server gets the prompts."""
    return models_for(call.tenant, call.settings)


def models_for(tenant: Tenant, settings: Settings) -> list[str]:
    return list(dict.fromkeys(filter(None, [settings.model, *tenant.models])))


def read_model(call: Call, typed: str) -> str | None:
    """The operator may name any. Raises `Refusal`."""
    if fold_name(typed) in UNSET:
        return None
    if call.caller is None:
        return typed
    models = listed_models(call)
    if chosen := next((name for name in models if fold_name(name) == fold_name(typed)), None):
        return chosen
    raise Refusal(
        f"The operator has not listed the model {code(clip(typed, 60))}."
        f"{did_you_mean(typed, models)} Choose {one_of([*models, 'default'])}."
    )
