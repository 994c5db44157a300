"""The tenant file's JSON Schema. Its shape comes from the models, and its words from here."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from bulkhead.gateway.operations.tenant_file.model import TenantFile

_OFFERED_TO = "The spaces whose own admins may bind it."
_WORDS = {
    "TenantFile": {
        "tenant": "The tenant's name.",
        "spaces": "The spaces to enrol, each as slack:TEAM_ID or discord:SERVER_ID.",
        "admin_space": "The space whose platform admins are tenant admins.",
        "admins": "More tenant admins, each as SPACE/USER_ID.",
        "staff_roles": "Ids of the Discord roles that mark staff, or @everyone. Admins always are.",
        "models": "Models that admins may choose in chat, besides BULKHEAD_MODEL.",
        "profiles": "How each assistant behaves, by name.",
        "bindings": "Which profile and compartment serve each place.",
        "tool_servers": "MCP servers, by name. Their tools are called NAME_TOOL.",
        "blocks": "Texts that several assistants hold at once, by label.",
        "teams": "Profiles that answer as one, by name.",
        "caps": "Monthly spending caps.",
        "compartments": "Settings of team compartments, by name.",
        "suspended": "What to take out of service. Only `resume` brings it back.",
        "suggestions": "Texts to offer for memory. None is used until a person saves it.",
    },
    "ProfileSection": {
        "persona": "How the assistant behaves. A new profile needs it.",
        "model": "A model string. Empty goes back to BULKHEAD_MODEL.",
        "fallback_model": "The model to try when the first fails. Empty removes it.",
        "offered_to": _OFFERED_TO,
        "tools": "A right for each tool's name, or for a pattern such as tracker_*.",
        "approvers": "Who alone may approve its calls, each as SPACE/USER_ID.",
        "consults": "The profiles that it may consult.",
    },
    "BindingSection": {
        "place": "SPACE, SPACE/dms, SPACE/category:ID, SPACE/CHANNEL or SPACE/CHANNEL/THREAD.",
        "profile": "The profile or team that answers.",
        "compartment": "One compartment for the whole place. A new name makes one.",
        "per": "In place of `compartment`: make one on first use for each of these.",
        "admit": "Who may speak: members, guests, external, or a list of user:ID and role:ID.",
        "respond": "When it answers.",
        "state": "`door` leaves a person's private door as it is, and closes any other place.",
        "hold": "Why it is paused, if no admin paused it.",
        "readers": "Who reads the channel, if that is not yet on record.",
        "muted": "Whether staff have taken over the thread.",
    },
    "CompartmentSection": {
        "space": "The space that it was made in. A new compartment needs it.",
        "audience": "Who reads its places. Once known, it cannot change.",
        "made_for": "The channel or thread whose first use made it.",
        "made_by": "The place of the binding that made it.",
        "tools": "Narrows the tool rights of every profile that works in it.",
        "staff_only_memory": "Whether only staff may change its memories.",
    },
    "SuspendedSection": {
        "tenant": "Whether to suspend the whole tenant.",
        "spaces": "Spaces to suspend.",
        "people": "Accounts to suspend, each as SPACE/USER_ID.",
        "compartments": "Team compartments to suspend.",
    },
    "SuggestionsSection": {
        "compartment": "The team compartment where they wait for review.",
        "person": "In place of `compartment`: who reviews them in their DM, as SPACE/USER_ID.",
        "texts": "One fact each.",
    },
    "ServerSection": {
        "url": "A server over streamable HTTP.",
        "headers": "Sent with each request. A value may hold ${secret:NAME} or ${var:NAME}.",
        "oauth": "Whether, and how, each compartment signs in with `connect`.",
        "command": "In place of `url`: a program and its arguments.",
        "env": "The program's variables. A value may hold ${secret:NAME} or ${var:NAME}.",
        "read": "Further files and folders that the program may read.",
        "write": "Further files and folders that the program may read and write.",
        "unconfined": "Runs the program with the gateway's own rights, over every compartment.",
        "seconds": "How long a call may take.",
        "cache": "Tools whose results are cached, by name.",
        "chat_vars": "The variables that a compartment may set for itself, in chat.",
        "removed": "Deletes the server.",
    },
    "OAuth": {
        "scopes": "The scopes to ask for.",
        "issuer": "The authorization server at which `client_id` is registered.",
        "client_id": "The id of a client that was registered beforehand.",
        "client_secret_variable": "The environment variable that holds that client's secret.",
    },
    "Caching": {
        "seconds": "How long a result is kept.",
        "version": "Change it to stop using the results kept so far.",
    },
    "BlockSection": {
        "text": "The first version. `apply` never overwrites a later one.",
        "description": "What it is for. Every holder is told.",
        "example": "An example of its format.",
        "limit": "The most characters that it may have.",
        "review": "Whether a write that other compartments read waits for an admin.",
        "stale_days": "After so many days without a change it is stale. 0 for never.",
        "readers": "Its holders, each as COMPARTMENT or COMPARTMENT/PROFILE.",
        "writer": "The one holder that may write it. Empty for none.",
        "outsiders": "The compartments in which outsiders may be shown it.",
        "withheld": "Holders that have it only where no outsider reads.",
        "removed": "Deletes it with its history.",
    },
    "TeamSection": {
        "coordinator": "In a star, the profile that hands out parts.",
        "workers": "In a star, the profiles that take them.",
        "stages": "In a pipeline, its steps in order.",
        "offered_to": _OFFERED_TO,
    },
    "StageSection": {
        "profile": "Who does this step.",
        "reads": "Labels that earlier stages wrote.",
        "writes": "The label under which later stages read its work.",
    },
    "CapsSection": {
        "tenant": "For the whole tenant.",
        "each_compartment": "For each compartment that has none of its own.",
        "each_person": "For each person who has none of their own.",
        "compartments": "By compartment.",
        "people": "By SPACE/USER_ID.",
    },
    "CapSection": {
        "dollars": "The most that may be spent in a month.",
        "tokens": "The most tokens in a month, input and output together.",
    },
}


class _ForToml(GenerateJsonSchema):
    """TOML has no null: such a field is left out."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def tenant_schema() -> str:
    schema = TenantFile.model_json_schema(schema_generator=_ForToml)
    for name, model in [("TenantFile", schema), *schema["$defs"].items()]:
        model.pop("description", None)  # A docstring, written for programmers.
        for field, described in model.get("properties", {}).items():
            described["description"] = _WORDS[name][field]
            if not isinstance(described.get("default"), str | int | float):
                described.pop("default", None)
    schema |= {"$schema": _ForToml.schema_dialect, "title": "Bulkhead tenant file"}
    return json.dumps(schema, indent=2, ensure_ascii=False, sort_keys=True) + "\n"
