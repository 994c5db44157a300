"""The steps of a link, against the store."""

from datetime import timedelta

import pytest

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.audit import AuditFilter, Reader
from bulkhead.gateway.engine.commands.call import TransactionChange, UnscopedCall
from bulkhead.gateway.features.accounts import linking
from bulkhead.gateway.features.accounts import queries as link_codes
from bulkhead.gateway.features.accounts.codes import shown
from bulkhead.gateway.features.accounts.linking import WRONG_TRIES, Linking
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.services.resolution.decide import decide
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.decisions import Reason
from bulkhead.routing.envelopes import (
    Address,
    Audience,
    Conversation,
    Location,
    Readers,
    Speaker,
    Standing,
)
from bulkhead.routing.facts import Addressing
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role
from bulkhead.routing.suspensions import Cause, Subject, Unit
from tests.databases import on_postgres_too

ANN, BOB = "slack:T1/UANN", "slack:T1/UBOB"
ANN_TOO, EVE, STRANGER = "discord:1/11", "discord:1/12", "discord:2/11"
AT = Address.parse("slack/T1/D1/")


@pytest.fixture
def tx(database):
    for name, spaces in (("ours", ["slack:T1", "discord:1"]), ("theirs", ["discord:2"])):
        dms = ", ".join(f'{{ place = "{space}/dms", profile = "p" }}' for space in spaces)
        text = f"""
            tenant = "{name}"
            spaces = {spaces}
            admin_space = "{spaces[0]}"
            profiles.p.persona = "You help."
            bindings = [{dms}]
        """
        apply(database, parse_tenant_file(text))
    with database.transaction() as opened:
        yield opened


@pytest.fixture
def later(monkeypatch):
    def move(minutes):
        for module in (link_codes, linking):
            monkeypatch.setattr(module, "now", lambda: now() + timedelta(minutes=minutes))

    return move


def by(tx, account):
    written, user = account.split("/")
    space = Space.parse(written)
    call = UnscopedCall(db=None, tenant=tx.tenants.of_space(space), role=Role.MEMBER, values={})
    return Linking.begin(TransactionChange(tx, call), space, user)


def agreed(tx, maker=ANN, answerer=ANN_TOO):
    offer = by(tx, answerer).answer(by(tx, maker).make_code(AT)).offer.id
    by(tx, answerer).agree(offer)
    return offer


def link(tx):
    by(tx, ANN).complete(agreed(tx))


def in_dm(tx, account, addressing=None):
    space, user = account.split("/")
    readers = Readers(Audience.OWNER, private=True)
    here = Location(space=Space.parse(space), kind=Conversation.DM, channel="D1", readers=readers)
    return decide(
        tx, Presence(here, Speaker(id=user, name="", standing=Standing.MEMBER)), addressing
    )


def compartment(tx, account):
    return in_dm(tx, account).scope.compartment.id


def suspend(tx, account, cause=Cause.ADMIN):
    tenant = tx.tenants.named("ours").id
    tx.tenant(tenant).suspensions.begin(Subject(Unit.ACCOUNT, account), cause)


@pytest.mark.parametrize(
    "typed",
    [
        str.lower,
        "`{}`".format,
        " “{}”. ".format,
        lambda code: code.replace("-", " "),
        lambda code: code.replace("-", "\N{EN DASH}"),
        lambda code: code.replace("0", "O").replace("1", "l"),
    ],
)
def test_a_code_is_read_as_people_type_it(tx, typed, monkeypatch):
    monkeypatch.setattr(linking, "new_code", lambda: "01AB01CD01EF")
    code = shown(by(tx, ANN).make_code(AT))

    assert str(by(tx, ANN_TOO).answer(typed(code)).maker) == ANN


@on_postgres_too
def test_a_code_works_once_for_a_while_and_only_in_another_space_of_its_tenant(tx, later):
    replaced, code = by(tx, ANN).make_code(AT), by(tx, ANN).make_code(AT)

    for account, typed in [(ANN_TOO, replaced), (ANN_TOO, "\ud800"), (BOB, code), (STRANGER, code)]:
        assert by(tx, account).answer(typed) is None
    with pytest.raises(Refusal, match="own code"):
        by(tx, ANN).answer(code)
    assert by(tx, ANN_TOO).answer(code)
    assert by(tx, ANN_TOO).answer(code) is by(tx, EVE).answer(code) is None

    code, offer = by(tx, BOB).make_code(AT), agreed(tx)
    later(11)
    assert by(tx, EVE).answer(code) is None
    with pytest.raises(Refusal, match="no longer"):
        by(tx, ANN).complete(offer)


def test_wrong_codes_lock_out_their_sender_alone_for_a_while(tx, later):
    code = by(tx, ANN).make_code(AT)
    for _ in range(WRONG_TRIES):
        assert by(tx, EVE).answer("AAAA-AAAA-AAAA") is None

    with pytest.raises(Refusal, match="15 minutes"):
        by(tx, EVE).answer(code)
    assert by(tx, ANN_TOO).answer(code)
    later(16)
    assert by(tx, EVE).answer(by(tx, BOB).make_code(AT))


def test_each_side_gives_its_own_yes_and_nobody_gives_it_for_them(tx):
    offer = by(tx, ANN_TOO).answer(by(tx, ANN).make_code(AT)).offer.id

    for account, step in [(ANN, "complete"), (ANN, "agree"), (BOB, "agree"), (BOB, "cancel")]:
        with pytest.raises(Refusal, match="no longer"):
            getattr(by(tx, account), step)(offer)
    by(tx, ANN_TOO).agree(offer)
    for account in (ANN_TOO, BOB, STRANGER):
        with pytest.raises(Refusal, match="no longer"):
            by(tx, account).complete(offer)
    assert compartment(tx, ANN) != compartment(tx, ANN_TOO)

    by(tx, ANN).complete(offer)
    assert compartment(tx, ANN) == compartment(tx, ANN_TOO)


def test_an_account_has_one_link_at_a_time(tx):
    rival = agreed(tx, BOB, ANN_TOO)
    link(tx)

    with pytest.raises(Refusal, match="has a link"):
        by(tx, BOB).complete(rival)
    with pytest.raises(Refusal, match="linked already"):
        by(tx, ANN).make_code(AT)

    by(tx, ANN).unlink()
    by(tx, BOB).complete(rival)
    assert compartment(tx, ANN_TOO) == compartment(tx, BOB) != compartment(tx, ANN)


def test_a_person_is_both_accounts_with_both_compartments_and_the_audit_says_so(tx):
    own = [compartment(tx, account) for account in (ANN_TOO, ANN)]
    link(tx)
    ann = by(tx, ANN_TOO)

    assert list(map(str, ann.store.links.accounts(ann.me.person))) == [ANN_TOO, ANN]
    assert [each.id for each in ann.store.links.personal_compartments(ann.me.person)] == own

    ann.unlink()
    assert [compartment(tx, account) for account in (ANN_TOO, ANN)] == own
    newest = ann.store.audit.latest(Reader(), AuditFilter(), 2)
    assert [entry.action for entry in newest] == ["account.unlink", "account.link"]


def test_a_message_from_before_a_change_does_not_reach_the_other_compartment(tx):
    for change in (link, lambda tx: by(tx, ANN).unlink()):
        delayed = Addressing(sent_at=now())
        change(tx)

        assert in_dm(tx, ANN_TOO, delayed).reason is Reason.EARLIER_EPOCH
        assert in_dm(tx, ANN, delayed).reason is Reason.BOUND
        assert in_dm(tx, ANN_TOO, Addressing(sent_at=now())).reason is Reason.BOUND


@pytest.mark.parametrize("suspended", [ANN, ANN_TOO])
def test_a_suspension_stops_a_link_that_was_under_way(tx, suspended):
    offer = agreed(tx)
    suspend(tx, suspended)

    with pytest.raises(Refusal, match="suspended"):
        by(tx, ANN).complete(offer)


def test_unlinking_lifts_no_suspension(tx):
    link(tx)
    suspend(tx, ANN_TOO)

    with pytest.raises(Refusal, match="suspended"):
        by(tx, ANN_TOO).unlink()
    by(tx, ANN).unlink()
    assert in_dm(tx, ANN_TOO).reason is Reason.PERSON_SUSPENDED


def test_a_deactivated_accounts_compartment_is_not_reached_through_a_link(tx):
    link(tx)
    lent = compartment(tx, ANN_TOO)
    suspend(tx, ANN, Cause.DEPARTED)

    assert in_dm(tx, ANN_TOO).reason is Reason.LINK_SUSPENDED
    by(tx, ANN_TOO).unlink()
    assert compartment(tx, ANN_TOO) != lent
