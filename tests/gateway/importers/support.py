"""Imports into a database, and asks the real resolver where messages go."""

import tomllib
from contextlib import contextmanager, suppress

from bulkhead.gateway.operations.importers.importing import Request, tenant_file_from
from bulkhead.gateway.operations.importers.placing import Choices
from bulkhead.gateway.operations.tenant_file.apply import _apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.services.resolution.decide import decide
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.decisions import Routed
from bulkhead.routing.envelopes import Audience, Conversation, Location, Readers, Speaker, Standing
from bulkhead.routing.places import Place, PlaceKind, Space

PUBLIC = Readers(Audience.MEMBERS)


class Imported:
    def __init__(self, read, path, *spaces, catch_all=False, admit=None, account=None, **more):
        notes = []
        source = read(path, notes, account) if account else read(path, notes)
        spaces = list(map(Space.parse, spaces))
        request = Request(tenant="moved", spaces=spaces, choices=Choices(catch_all, admit), **more)
        self.text, self.report = tenant_file_from(source, request, notes)
        self.file = tomllib.loads(self.text)

    @property
    def bindings(self):
        return {entry["place"].partition("/")[2]: entry for entry in self.file.get("bindings", [])}

    @property
    def routes(self):
        """By place within its space, the profile or `closed`. DMs count only if they are served."""
        found = {place: entry.get("profile", "closed") for place, entry in self.bindings.items()}
        return {place: to for place, to in found.items() if (place, to) != ("dms", "closed")}


class _Undo(Exception):
    pass


@contextmanager
def tried(db, text):
    """A transaction in which the file is applied. It is rolled back."""
    with suppress(_Undo), db.transaction() as tx:
        _apply(tx, parse_tenant_file(text), force=False)
        yield tx
        raise _Undo


def location_of(written, readers=PUBLIC):
    place = Place.parse(written)
    is_dm = place.kind is PlaceKind.DMS
    return Location(
        space=place.space,
        kind=Conversation.DM if is_dm else Conversation.CHANNEL,
        channel="D1" if is_dm else place.channel,
        thread=place.thread,
        readers=Readers(Audience.OWNER, private=True) if is_dm else readers,
    )


def member(user, roles=()):
    return Speaker(id=user, name="someone", standing=Standing.MEMBER, roles=frozenset(roles))


def decision_at(tx, written, user="U9", roles=(), readers=PUBLIC):
    return decide(tx, Presence(location_of(written, readers), member(user, roles)))


def scope_at(*args, **how):
    decision = decision_at(*args, **how)
    return decision.scope if isinstance(decision, Routed) else None


def profile_at(*args, **how):
    scope = scope_at(*args, **how)
    return scope and scope.profile.name


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
