"""A compartment's voice in the tenant file."""

from dataclasses import asdict

from pydantic import Field

from bulkhead.gateway.contracts.sections import CompartmentFields, FileModel
from bulkhead.gateway.features.voice.queries import Voice, Voices


class VoiceFields(FileModel):
    instructions: str | None = Field(
        default=None, description="Follows the persona of every profile that answers in it."
    )
    display_name: str | None = Field(default=None, description="The name that it answers under.")
    picture: str | None = Field(
        default=None, description="The https address of the picture beside its answers, on Slack."
    )


def _given(entry: VoiceFields) -> dict[str, str]:
    return entry.model_dump(exclude_none=True)


COMPARTMENT_FIELDS = CompartmentFields(
    model=VoiceFields,
    apply=lambda _, opened, entry: Voices(opened.store).change(**_given(entry)),
    dump=lambda opened: {
        name: text or None for name, text in asdict(Voices(opened.store).get()).items()
    },
    check_alone=lambda _, entry: Voice(**_given(entry)).check(),
)
