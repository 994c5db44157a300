"""The tenant file's skills, and the lists that give them to profiles and compartments."""

import re
from pathlib import Path

from pydantic import Field

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.contracts.sections import (
    Applying,
    CompartmentFields,
    Dumping,
    FileModel,
    ProfileFields,
    Section,
)
from bulkhead.gateway.features.workbench.skill_folders import description_of
from bulkhead.gateway.features.workbench.skill_queries import GivenSkills, Skill, Skills
from bulkhead.routing.bindings import Profile

_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")


class SkillSection(FileModel):
    folder: str | None = Field(
        default=None, description="The whole path of the folder that holds its SKILL.md."
    )
    removed: bool = Field(default=False, description="Takes the skill from all who have it.")


class InstalledSkills(FileModel):
    skills: dict[str, SkillSection] = Field(
        default={}, description="Skills in the Agent Skills format, by name."
    )


class SkillList(FileModel):
    skills: list[str] | None = Field(default=None, description="The skills that it is given.")


def _apply(applying: Applying, file: InstalledSkills) -> None:
    for name, section in file.skills.items():
        with applying.faults.blaming(f"skills.{name}"):
            applying.plan.extend(_install(Skills(applying.store), name, section))


def _install(skills: Skills, name: str, section: SkillSection) -> list[str]:
    """Returns the plan's lines."""
    if section.removed:
        return [f"- skill {name}"] if skills.remove(name) else []
    if not _NAME.fullmatch(name):
        raise Refusal("a skill’s name has up to 64 of a to z, digits and dashes")
    folder = Path(section.folder or "")
    if not folder.is_absolute():
        raise Refusal("give `folder`, as a whole path")
    skill, old = Skill(name, folder, description_of(folder)), skills.all().get(name)
    if skill == old:
        return []
    skills.save(skill)
    return [f"{'~' if old else '+'} skill {name}"]


def _dump(dumping: Dumping) -> None:
    for name, skill in Skills(dumping.store).all().items():
        dumping.file.section("skills", name, fields={"folder": str(skill.folder)})


def _changed(applying: Applying, entry: SkillList, old: list[str]) -> set[str] | None:
    if entry.skills is None or set(entry.skills) == set(old):
        return None
    if unknown := set(entry.skills) - Skills(applying.store).all().keys():
        raise Refusal(f"there is no skill {min(unknown)!r}: install it under [skills]")
    return set(entry.skills)


def _give_profile(applying: Applying, profile: Profile, entry: SkillList) -> list[str]:
    skills = Skills(applying.store)
    if (names := _changed(applying, entry, skills.of_profile(profile.id))) is None:
        return []
    skills.give_profile(profile.id, names)
    return ["skills"]


def _give_compartment(applying: Applying, opened: OpenCompartment, entry: SkillList) -> list[str]:
    given = GivenSkills(opened.store)
    if (names := _changed(applying, entry, given.of_compartment())) is None:
        return []
    given.give_compartment(names)
    return ["skills"]


SECTION = Section(model=InstalledSkills, apply=_apply, dump=_dump)
PROFILE_FIELDS = ProfileFields(
    model=SkillList,
    apply=_give_profile,
    dump=lambda store, profile: {"skills": Skills(store).of_profile(profile.id) or None},
    after=["skills"],
)
COMPARTMENT_FIELDS = CompartmentFields(
    model=SkillList,
    apply=_give_compartment,
    dump=lambda opened: {"skills": GivenSkills(opened.store).of_compartment() or None},
    after=["skills"],
)
