"""The collections that a template gives."""

from pydantic import Field

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.file_values import Name
from bulkhead.gateway.contracts.sections import FileModel
from bulkhead.gateway.contracts.templates import Onboarding, TemplateFields
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.knowledge.collection_queries import Collection, Collections


class TemplateKnowledge(FileModel):
    knowledge: list[Name] | None = Field(default=None, description="The collections that it reads.")


def _find(store: TenantStore, entry: TemplateKnowledge) -> list[Collection]:
    found = []
    for name in dict.fromkeys(entry.knowledge or ()):
        if (collection := Collections(store).named(name)) is None:
            raise Refusal(f"There is no collection `{name}`.")
        found.append(collection)
    return found


def _add_reader(onboarding: Onboarding, entry: TemplateKnowledge) -> list[str]:
    store, reader = onboarding.opened.tenant, onboarding.opened.compartment.id
    collections = _find(store, entry)
    for collection in collections:
        Collections(store).add_reader(collection, reader, by=onboarding.author, from_template=True)
    return [f"Collection `{collection.name}`" for collection in collections]


TEMPLATE_FIELDS = TemplateFields(model=TemplateKnowledge, apply=_add_reader, check=_find)
