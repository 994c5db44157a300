"""The kinds of value in an archive's records. An archive is outside input, so each is bounded."""

from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from bulkhead.routing.places import Place, Space


class Record(BaseModel):
    """Every later release must read it. A test holds each to docs/archive.schema.json."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    def on_import(self) -> dict[str, Any]:
        """The values of the columns that an import does not simply copy."""
        return {}


Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-][A-Za-z0-9._-]{0,63}$")]
Label = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Number = Annotated[int, Field(ge=0, lt=2**63)]
Time = AwareDatetime
PlaceKey = Annotated[str, AfterValidator(lambda text: str(Place.parse(text)))]
SpaceKey = Annotated[str, AfterValidator(lambda text: str(Space.parse(text)))]
