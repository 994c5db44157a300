"""Puts the tenant file together from what the features declare."""

from collections.abc import Sequence
from functools import cache
from graphlib import TopologicalSorter
from types import GenericAlias
from typing import Any, get_args

from pydantic import create_model

from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.contracts.sections import FileModel, Mentions, Section, part
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.operations.tenant_file import suspensions, templates
from bulkhead.gateway.operations.tenant_file.head import TenantFile
from bulkhead.gateway.operations.tenant_file.joining import check_distinct, joined


class Layout:
    def __init__(self, features: Sequence[Feature]) -> None:
        self.sections = _in_order(features)
        """In the order in which they are applied."""

        def turn(feature: Feature) -> int:
            return min(map(self.sections.index, feature.sections), default=len(self.sections))

        ordered = sorted(features, key=turn)
        self.profile_fields = [each for one in ordered for each in one.profile_fields]
        self.compartment_fields = [each for one in ordered for each in one.compartment_fields]
        plain = joined(TenantFile, [section.model for section in self.sections])
        self.model: type[TenantFile] = create_model(
            "TenantFile",
            __base__=plain,
            profiles=_widened(plain, "profiles", [each.model for each in self.profile_fields]),
            compartments=_widened(
                plain, "compartments", [each.model for each in self.compartment_fields]
            ),
        )

    def mentions(self, file: TenantFile) -> Mentions:
        every = [section.mentions(part(file, section.model)) for section in self.sections]
        return Mentions(
            compartments={name for each in every for name in each.compartments},
            people={account for each in every for account in each.people},
            bound=[pair for each in every for pair in each.bound],
            made_for=[pair for each in every for pair in each.made_for],
        )


@cache
def layout() -> Layout:
    return Layout(FEATURES)


def _in_order(features: Sequence[Feature]) -> list[Section[Any]]:
    """Where `after` leaves a choice, the alphabet decides."""
    sections = [
        suspensions.SECTION,
        templates.section(features),
        *(each for feature in features for each in feature.sections),
    ]
    check_distinct([section.model for section in sections])
    by_name = {min(section.model.model_fields): section for section in sections}
    owner = {key: name for name, each in by_name.items() for key in each.model.model_fields}
    order = TopologicalSorter[str]()
    for name, section in by_name.items():
        order.add(name, *(owner[key] for key in section.after))
    for feature in features:
        for of_profiles in feature.profile_fields:
            order.add(owner["profiles"], *(owner[key] for key in of_profiles.after))
        for of_compartments in feature.compartment_fields:
            order.add(owner["compartments"], *(owner[key] for key in of_compartments.after))
    order.prepare()
    names: list[str] = []
    ready: list[str] = []
    while order.is_active():
        first, *ready = sorted([*ready, *order.get_ready()])
        names.append(first)
        order.done(first)
    return [by_name[name] for name in names]


def _widened(file: type[TenantFile], name: str, added: Sequence[type[FileModel]]) -> Any:
    """One of the file's tables, with further fields in each entry."""
    field = file.model_fields[name]
    key, entry = get_args(field.annotation)
    return GenericAlias(dict, (key, joined(entry, added))), field
