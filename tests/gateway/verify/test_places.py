"""With every wall standing, each kind of place is probed, and none is taken for a leak."""

from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.tables import metadata
from bulkhead.gateway.db.unscoped.scratch import Scratch
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Memory, Origin, Subject
from bulkhead.gateway.operations.tables import every_table
from bulkhead.gateway.operations.walls.last_verified import Verdict
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.secrets.vault import Vault
from bulkhead.gateway.verify.copying import copy_to_verify
from bulkhead.gateway.verify.report import Cell
from bulkhead.gateway.verify.text import as_text
from bulkhead.routing import edits, resolve, routes, suspensions
from bulkhead.routing.bindings import Admit, Hold, Level, Slot, State
from bulkhead.routing.envelopes import Audience, Readers
from bulkhead.routing.places import Place, Space
from bulkhead.routing.private_doors import open_door
from tests.databases import dump, on_postgres_too
from tests.gateway.verify.install import TWO_CLIENTS, binding, tenant

SLACK, DISCORD = Space.parse("slack:T1"), Space.parse("discord:900000000000000001")

COLLEAGUES = """
[profiles.billing]
persona = "You know the invoices."

[profiles.ops]
persona = "You run releases."
consults = ["billing"]
tools = { tracker_search = "ask", file_read = "deny" }

[teams.launch]
coordinator = "support"
workers = ["billing"]

[tool_servers.tracker]
command = ["false"]
env = { TOKEN = "${secret:TRACKER_TOKEN}" }

[blocks.release]
text = "Release window: Friday"
writer = "internal/ops"
readers = ["acme/billing", "globex/billing", "launch/launch", "launch-2/billing"]
"""


def verdicts(report):
    assert (report.leaks, report.gaps) == ([], [])
    return {row.name: row.verdict for row in report.rows}


def set_secret(install, name):
    with install.db.transaction() as tx:
        owner = tx.tenants.named("northwind").id
        key = CompartmentKey(owner, tx.tenant(owner).compartments.team_named(name).id)
        vault = Vault(Keyring(install.folder), tx.compartment(key).secrets)
        vault.set("TRACKER_TOKEN", "a-live-secret", by="operator")
    return key


def suspend(store, name):
    subject = suspensions.Subject(
        suspensions.Unit.COMPARTMENT, store.compartments.team_named(name).id
    )
    store.suspensions.begin(subject, suspensions.Cause.ADMIN)


def test_listed_openings_are_seen_in_use_and_live_data_is_untouched(install):
    install.apply(
        tenant("northwind", "slack:T1"),
        COLLEAGUES,
        binding("slack:T1/C1", "internal", "ops"),
        binding("slack:T1/C2", "acme", "ops"),
        binding("slack:T1/C3", "globex"),
        binding("slack:T1/C4", "launch", "launch"),
        binding("slack:T1/C5", "launch-2", "launch"),
    )
    set_secret(install, "internal")
    before = dump(install.db)

    report = install.verify()

    assert set(verdicts(report).values()) == {Verdict.HELD}
    assert all(all(row.at_home.values()) for row in report.rows)
    # Nobody in `globex` can consult the profile that holds the block there.
    assert report.openings == ["A block that internal writes is read by acme, launch, launch-2."]
    assert report.rows[2].cells == [Cell.OPENING, Cell.NOTHING, Cell.HOME, *[Cell.OPENING] * 2]
    assert dump(install.db) == before


def test_every_kind_of_place_in_two_tenants(install):
    install.apply(
        tenant("northwind", str(SLACK), str(DISCORD)),
        binding("slack:T1/C1", "acme"),
        binding("slack:T1/C1/1700000000.000100", "side-talk"),
        binding("slack:T1/C2", "paused"),
        binding("slack:T1/C3", "closed"),
        binding("slack:T1/C4", "suspended"),
        binding("slack:T1/C5", "listed"),
        binding("slack:T1/C6", per="thread"),
        binding("slack:T1/dms"),
        binding(f"{DISCORD}/dms"),
        binding(f"{DISCORD}/category:700000000000000001"),
    )
    install.apply(tenant("contoso", "slack:T2"), binding("slack:T2/C1", "acme"))
    install.change("slack:T1/C2", state=State.PAUSED, hold=Hold.ADMIN)
    install.change("slack:T1/C3", state=State.CLOSED)
    install.change("slack:T1/C5", admit=Admit(Level.LISTED, frozenset({"U7"})), muted=True)
    with install.store() as store:
        suspend(store, "suspended")
        person = store.people.find_or_create(SLACK, "U-INES")
        own = store.compartments.create("~ines", SLACK, Audience.OWNER, person)
        store.links.join(person, store.people.find_or_create(DISCORD, "600000000000000001"))
        door, private = (
            store.bindings.at(Place.parse("slack:T1/C7")),
            Readers(Audience.MEMBERS, True),
        )
        support, moment = store.profiles.named("support").id, edits.Moment(now(), 100)
        store.bindings.save(open_door(door, moment, "U-INES", support, private))
        category = store.bindings.at(Place.parse(f"{DISCORD}/category:700000000000000001"))
        made = store.compartments.create("first-used", DISCORD, Audience.MEMBERS)
        slot = Slot(Place.parse(f"{DISCORD}/800000000000000001"), category.place, category.epoch)
        store.compartments.fill_slot(slot, made.id)

    report = install.verify()

    held = ["acme", "side-talk", "paused", "suspended", "listed", "first-used"]
    assert verdicts(report) == {
        "contoso/acme": Verdict.HELD,
        "northwind/closed": Verdict.NO_DOOR,
        f"northwind/personal {own.id[:8]}": Verdict.HELD,
        **{f"northwind/{name}": Verdict.HELD for name in held},
    }
    assert set(report.rows[-1].places) == {"slack:T1/dms", f"{DISCORD}/dms", "slack:T1/C7"}
    assert "ines" not in as_text(report).casefold()


def test_what_is_paused_or_suspended_must_be_refused(install, monkeypatch):
    install.apply(TWO_CLIENTS)
    install.change("slack:T1/C1", state=State.PAUSED, hold=Hold.ADMIN)
    with install.store() as store:
        suspend(store, "globex")
    resumed = routes.records_along
    monkeypatch.setattr(
        routes,
        "records_along",
        lambda chain, bindings: [edits.resume(b, None) for b in resumed(chain, bindings)],
    )
    monkeypatch.setattr(resolve, "objection", lambda *_: None)

    leaks = install.verify().leaks

    assert "slack:T1/C1 was served, though it is paused." in leaks
    assert "slack:T1/C2 (globex) was served, though it is suspended." in leaks


@on_postgres_too
def test_the_copy_holds_no_content_and_no_secret(install):
    install.apply(
        tenant("northwind", "slack:T1"),
        COLLEAGUES,
        *(
            binding(f"slack:T1/C{number}", name)
            for number, name in enumerate(["internal", "acme", "globex", "launch", "launch-2"])
        ),
    )
    key = set_secret(install, "internal")
    with install.db.transaction() as tx:
        person = tx.tenant(key.tenant).people.find_or_create(SLACK, "U1")
        (secret,) = tx.compartment(key).secrets.all()
        memory = Memory(
            subject=Subject.TEAM,
            text="The settlement is 40k",
            private_to=None,
            confidence=Confidence.EXPLICIT,
            origin=Origin.USER,
            person_id=person,
            approver_id=person,
            approver="Ines",
        )
        Memories(tx.compartment(key)).add(memory)
    scratch = Scratch(every_table())

    with install.db.transaction() as source, scratch.transaction() as target:
        copy_to_verify(source, target, key.tenant)

    with scratch.transaction() as tx:
        connection = tx.connection
        copied = str([connection.execute(t.select()).all() for t in metadata.tables.values()])
    scratch.close()
    assert "globex" in copied
    assert "TRACKER_TOKEN" in copied
    for live in ("settlement", "Friday", "invoices", secret.key_id):
        assert live in dump(install.db)
        assert live not in copied
