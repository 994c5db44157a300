import json
import tomllib

import pytest
from pydantic import Field

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.contracts.sections import (
    CompartmentFields,
    FileModel,
    ProfileFields,
    Section,
)
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.operations.tenant_file import layout
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.dump import dump
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.operations.tenant_file.schema import tenant_schema

FILE = """
tenant = "example"
spaces = ["slack:T1"]

[profiles.support]
persona = "Help."
tone = "warm"

[compartments.acme]
space = "slack:T1"
motto = "Onward"

[tones.warm]
words = "Be kind."
"""


class Tone(FileModel):
    words: str = Field(description="What the model is told.")


class Tones(FileModel):
    tones: dict[str, Tone] = Field(default={}, description="Ways to speak, by name.")


class ProfileTone(FileModel):
    tone: str | None = Field(default=None, description="How it speaks.")


class Motto(FileModel):
    motto: str | None = Field(default=None, description="Its motto.")


@pytest.fixture
def install(monkeypatch):
    def install(**declared):
        monkeypatch.setattr(layout, "FEATURES", (*FEATURES, Feature(name="tones", **declared)))
        layout.layout.cache_clear()

    yield install
    layout.layout.cache_clear()


@pytest.fixture
def tones(install):
    """A feature that keeps its settings in memory."""
    known, kept = {}, {}

    def keep(owner, name, value):
        if value in (None, kept.get(owner)):
            return []
        kept[owner] = value
        return [name]

    def set_tone(_applying, profile, entry):
        if entry.tone and entry.tone not in known:
            raise Refusal(f"there is no tone `{entry.tone}`")
        return keep(profile.id, "tone", entry.tone)

    def write_tones(dumping):
        for name, tone in known.items():
            dumping.file.section("tones", name, fields=dict(tone))

    install(
        sections=[
            Section(model=Tones, apply=lambda _, file: known.update(file.tones), dump=write_tones)
        ],
        profile_fields=[
            ProfileFields(
                model=ProfileTone,
                apply=set_tone,
                dump=lambda _, profile: {"tone": kept.get(profile.id)},
                after=["tones"],
            )
        ],
        compartment_fields=[
            CompartmentFields(
                model=Motto,
                apply=lambda _, opened, entry: keep(opened.compartment.id, "motto", entry.motto),
                dump=lambda opened: {"motto": kept.get(opened.compartment.id)},
            )
        ],
    )


def test_a_feature_adds_a_section_and_fields_that_are_applied_dumped_and_described(database, tones):
    assert "~ compartment acme: motto" in apply(database, parse_tenant_file(FILE))
    assert apply(database, parse_tenant_file(FILE.replace("warm", "dry"))) == [
        "~ profile support: tone"
    ]

    with database.transaction() as tx:
        text, _ = dump(tx, tx.tenants.named("example"))

    assert tomllib.loads(text)["profiles"]["support"]["tone"] == "dry"
    assert tomllib.loads(text)["compartments"]["acme"]["motto"] == "Onward"
    assert apply(database, parse_tenant_file(text)) == []
    assert "tone" in json.loads(tenant_schema())["$defs"]["ProfileSection"]["properties"]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('tone = "warm"', 'tone = "cold"', "profiles.support: there is no tone `cold`"),
        ("motto =", "moto =", "Did you mean `motto`"),
        ("words =", "word =", "Did you mean `words`"),
    ],
)
def test_a_mistake_in_what_a_feature_added_is_named(database, tones, right, wrong, message):
    with pytest.raises(BadFile, match=message):
        apply(database, parse_tenant_file(FILE.replace(right, wrong)))


def test_a_section_is_let_only_into_compartments_that_the_file_mentions(database, install):
    entered = []

    def enter(applying, _file):
        for team in applying.store.compartments.teams():
            entered.append(applying.named.team(team))

    install(sections=[Section(model=Tones, apply=enter, after=["compartments"], dump=None)])
    head = 'tenant = "example"\nspaces = ["slack:T1"]\n'
    apply(database, parse_tenant_file(head + '[compartments.acme]\nspace = "slack:T1"'))
    assert len(entered) == 1

    with pytest.raises(PermissionError, match="acme"):
        apply(database, parse_tenant_file(head))
