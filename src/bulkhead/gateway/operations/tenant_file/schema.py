"""The tenant file's JSON Schema. Its shape and its words come from the models."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from bulkhead.gateway.operations.tenant_file.layout import layout


class _ForToml(GenerateJsonSchema):
    """TOML has no null: such a field is left out."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def tenant_schema() -> str:
    schema = layout().model.model_json_schema(schema_generator=_ForToml)
    for name, model in [("TenantFile", schema), *schema["$defs"].items()]:
        model.pop("description", None)  # A docstring, written for programmers.
        for field, described in model.get("properties", {}).items():
            if "description" not in described:
                raise TypeError(f"{name}.{field} needs a description")
            if not isinstance(described.get("default"), str | int | float):
                described.pop("default", None)
    schema |= {"$schema": _ForToml.schema_dialect, "title": "Bulkhead tenant file"}
    return json.dumps(schema, indent=2, ensure_ascii=False, sort_keys=True) + "\n"
