"""The tenant file's collections, and `grounded` on a profile."""

from dataclasses import replace
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.file_values import Name, listed
from bulkhead.gateway.contracts.sections import (
    Applying,
    Dumping,
    FileModel,
    Leavers,
    Mentions,
    ProfileFields,
    Section,
)
from bulkhead.gateway.db.queries.audit import OPERATOR, AuditKind
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.knowledge.collection_queries import (
    Collection,
    Collections,
    Copies,
    Kind,
)
from bulkhead.gateway.features.knowledge.tables import grounded_profiles
from bulkhead.gateway.services.resolution.names import clean_name
from bulkhead.gateway.services.routes.finding import find_compartment
from bulkhead.routing.bindings import Profile


class CollectionSection(FileModel):
    folder: str | None = Field(default=None, description="The whole path of a folder.")
    git: str | None = Field(
        default=None, description="In place of `folder`: a repository's URL, or its whole path."
    )
    site: str | None = Field(default=None, description="In place of `folder`: a sitemap's URL.")
    readers: list[Name] | None = Field(
        default=None, description="The compartments that read it. Whoever they serve can see all."
    )
    removed: bool = Field(default=False, description="Deletes the collection and its copy.")

    @property
    def sources(self) -> list[tuple[Kind, str]]:
        return [(kind, getattr(self, kind)) for kind in Kind if getattr(self, kind) is not None]

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if len(self.sources) > 1:
            raise ValueError("give only one of `folder`, `git` and `site`")
        for kind, location in self.sources:
            _check_location(kind, location)
        return self


def _check_location(kind: Kind, location: str) -> None:
    url = urlsplit(location)
    is_path = location.startswith("/")
    is_url = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    allowed, wanted = {
        Kind.FOLDER: (is_path, "a whole path"),
        Kind.GIT: (is_path or is_url, "a whole path, or a URL that starts https:// or http://"),
        Kind.SITE: (is_url, "a URL that starts https:// or http://"),
    }[kind]
    if not (allowed and location.isprintable()):
        raise ValueError(f"`{kind}` takes {wanted}")
    if is_url and "@" in url.netloc:
        raise ValueError("a URL with a credential would be stored and shown in the clear")


class KnowledgeFile(FileModel):
    knowledge: dict[str, CollectionSection] = Field(
        default={}, description="Collections of documents that several compartments read, by name."
    )


def _apply(applying: Applying, file: KnowledgeFile) -> None:
    for written, section in file.knowledge.items():
        with applying.faults.blaming(f"knowledge.{written}"):
            applying.plan.extend(_apply_one(applying.store, clean_name(written), section))


def _apply_one(store: TenantStore, name: str, section: CollectionSection) -> list[str]:
    collections = Collections(store)
    old = collections.named(name)
    if section.removed:
        if old:
            collections.remove(old)
        return [f"- collection {name}"] if old else []
    collection, plan = old, []
    for kind, location in section.sources:
        if old and (old.kind, old.location) == (kind, location):
            continue
        collection = Collection(name=name, kind=kind, location=location)
        if old:
            # Its new readers may not be meant to see the old source, even until the next sync.
            Copies(store, old.id).clear()
            collection = replace(collection, id=old.id)
        collections.save(collection)
        plan.append(f"{'~' if old else '+'} collection {name}, from {kind} {location}")
    if collection is None:
        raise Refusal("give one of `folder`, `git` and `site`")
    if section.readers is not None:
        plan += _set_readers(store, collection, section.readers)
    return plan


def _set_readers(store: TenantStore, collection: Collection, names: list[str]) -> list[str]:
    collections, plan = Collections(store), []
    wanted = {each.id: each for each in (find_compartment(store, name) for name in names)}
    readers = collections.readers(collection)
    present = store.compartments.by_id([each.compartment for each in readers])
    from_template = {each.compartment for each in readers if each.from_template}
    for compartment in from_template & wanted.keys():
        collections.hand_to_file(collection, compartment)
    for reader in present.values():
        if reader.id not in wanted and reader.id not in from_template:
            collections.remove_reader(collection, reader.id)
            plan.append(f"- {reader.name} reads collection {collection.name}")
    for reader in wanted.values():
        if reader.id not in present:
            collections.add_reader(collection, reader.id, by=OPERATOR)
            plan.append(f"+ {reader.name} reads collection {collection.name}")
    return plan


def _dump(dumping: Dumping) -> None:
    collections = Collections(dumping.store)
    for each in collections.all():
        readers = listed(dumping.name(reader.compartment) for reader in collections.readers(each))
        fields = {each.kind.value: each.location, "readers": readers}
        dumping.file.section("knowledge", each.name, fields=fields)


def _mentions(file: KnowledgeFile) -> Mentions:
    sections = file.knowledge.values()
    return Mentions(compartments={name for each in sections for name in each.readers or ()})


def _without_leavers(_store: TenantStore, file: KnowledgeFile, leavers: Leavers) -> KnowledgeFile:
    def staying(section: CollectionSection) -> CollectionSection:
        names = section.readers
        readers = names and [name for name in names if name not in leavers.compartments]
        return section.model_copy(update={"readers": readers})

    kept = {name: staying(section) for name, section in file.knowledge.items()}
    return file.model_copy(update={"knowledge": kept})


class Grounding(FileModel):
    grounded: bool | None = Field(
        default=None,
        description="Whether an answer that cites no document is replaced by saying so.",
    )


def _is_grounded(store: TenantStore, profile: Profile) -> bool:
    return store.find(grounded_profiles, profile_id=profile.id).first() is not None


def _apply_grounding(applying: Applying, profile: Profile, entry: Grounding) -> list[str]:
    store = applying.store
    if entry.grounded is None or entry.grounded == _is_grounded(store, profile):
        return []
    if entry.grounded:
        store.insert(grounded_profiles, profile_id=profile.id)
    else:
        store.remove(grounded_profiles, profile_id=profile.id)
    store.audit.record(
        AuditKind.ADMIN, "profile.ground", profile=profile.name, grounded=entry.grounded
    )
    return ["grounded"]


SECTION = Section(
    model=KnowledgeFile,
    apply=_apply,
    after=["compartments", "bindings"],
    dump=_dump,
    mentions=_mentions,
    without_leavers=_without_leavers,
    stand_ins={"knowledge": lambda _: {"folder": "/unread"}},
)
PROFILE_FIELDS = ProfileFields(
    model=Grounding,
    apply=_apply_grounding,
    dump=lambda store, profile: {"grounded": _is_grounded(store, profile) or None},
)
