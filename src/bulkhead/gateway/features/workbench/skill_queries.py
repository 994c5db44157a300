"""The skills that a tenant has installed, and who is given them."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Row, bindparam

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import CompartmentTopic, TenantTopic
from bulkhead.gateway.features.workbench.tables import compartment_skills, profile_skills, skills
from bulkhead.routing.ids import ProfileId

_OF_PROFILE = walled.select(profile_skills, profile_skills.c.skill).where(
    profile_skills.c.profile_id == bindparam("profile")
)
_OF_COMPARTMENT = walled.select(compartment_skills, compartment_skills.c.skill)
_ALL = walled.select(skills).order_by(skills.c.name)
_GIVEN = _ALL.where(skills.c.name.in_(_OF_PROFILE) | skills.c.name.in_(_OF_COMPARTMENT))


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    folder: Path
    description: str


class Skills(TenantTopic):
    def all(self) -> dict[str, Skill]:
        return {row.name: _skill(row) for row in self._db.run(_ALL)}

    def save(self, skill: Skill) -> None:
        folder = str(skill.folder)
        self._db.upsert(skills, name=skill.name, folder=folder, description=skill.description)

    def remove(self, name: str) -> bool:
        return self._db.remove(skills, name=name)

    def of_profile(self, profile: ProfileId) -> list[str]:
        return sorted(self._db.run(_OF_PROFILE, {"profile": profile}).scalars())

    def give_profile(self, profile: ProfileId, names: Collection[str]) -> None:
        self._db.remove(profile_skills, profile_id=profile)
        self._db.insert_many(profile_skills, [{"profile_id": profile, "skill": n} for n in names])


class GivenSkills(CompartmentTopic):
    def to(self, profile: ProfileId) -> list[Skill]:
        """Its own, and the compartment's."""
        return [_skill(row) for row in self._db.run(_GIVEN, {"profile": profile})]

    def of_compartment(self) -> list[str]:
        return sorted(self._db.run(_OF_COMPARTMENT).scalars())

    def give_compartment(self, names: Collection[str]) -> None:
        self._db.run(self._db.delete(compartment_skills))
        self._db.insert_many(compartment_skills, [{"skill": name} for name in names])


def _skill(row: Row[Any]) -> Skill:
    return Skill(row.name, Path(row.folder), row.description)
