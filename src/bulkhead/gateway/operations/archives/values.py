"""The kinds of value in an archive's records. An archive is outside input, so each is bounded."""

from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from bulkhead.routing.places import Place, Space


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-][A-Za-z0-9._-]{0,63}$")]
Label = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Number = Annotated[int, Field(ge=0, lt=2**63)]
Time = AwareDatetime
PlaceKey = Annotated[str, AfterValidator(lambda text: str(Place.parse(text)))]
SpaceKey = Annotated[str, AfterValidator(lambda text: str(Space.parse(text)))]
