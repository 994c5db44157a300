from dataclasses import replace

import pytest

from bulkhead.routing.bindings import Admit, Level
from bulkhead.routing.envelopes import Standing
from bulkhead.routing.ids import MalformedId, Platform
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role, account, is_staff, parse_account, role_of
from tests.routing.support import CHANNEL, GUILD, IN_CHANNEL, MEMBER, TENANT, bound, decided

# The same id as the admin space, on another platform.
BRANCH = Space(Platform.SLACK, GUILD.id)
ADMIN = replace(MEMBER, is_platform_admin=True)
NAMING = replace(TENANT, admins=frozenset({f"{BRANCH}/{MEMBER.id}"}))


def test_a_platform_admin_runs_the_tenant_only_from_its_admin_space():
    assert role_of(TENANT, GUILD, ADMIN) is Role.TENANT_ADMIN
    assert role_of(TENANT, BRANCH, ADMIN) is Role.SPACE_ADMIN
    assert role_of(TENANT, GUILD, MEMBER) is Role.MEMBER


def test_a_named_admin_is_one_account_in_one_space():
    assert role_of(NAMING, BRANCH, MEMBER) is Role.TENANT_ADMIN
    assert role_of(NAMING, GUILD, MEMBER) is Role.MEMBER


@pytest.mark.parametrize("standing", [Standing.GUEST, Standing.EXTERNAL, Standing.SUSPENDED])
def test_only_a_full_member_is_ever_an_admin_or_staff(standing):
    outsider = replace(ADMIN, standing=standing)

    assert role_of(NAMING, BRANCH, outsider) is Role.MEMBER
    assert not is_staff(NAMING, BRANCH, outsider)


def test_staff_roles_narrow_who_is_staff_on_discord_alone():
    tenant = replace(TENANT, staff_roles=frozenset({"9"}))

    assert is_staff(TENANT, GUILD, MEMBER) and is_staff(tenant, BRANCH, MEMBER)
    assert is_staff(tenant, GUILD, replace(MEMBER, roles=frozenset({"9"})))
    assert is_staff(tenant, GUILD, ADMIN)
    assert not is_staff(tenant, GUILD, MEMBER)


def test_where_no_role_is_named_members_speak_and_only_admins_are_staff():
    public, tenant = replace(IN_CHANNEL, viewers={GUILD.id}), replace(TENANT, staff_roles=set())

    everyone = decided(public, bound(CHANNEL)).scope
    member = decided(public, bound(CHANNEL), tenant=tenant).scope
    admin = decided(public, bound(CHANNEL), tenant=tenant, speaker=ADMIN).scope

    assert everyone.speaker_is_staff and not everyone.outsiders_read
    assert not member.speaker_is_staff
    assert admin.speaker_is_staff and admin.outsiders_read


def test_an_outsider_who_is_listed_by_name_is_still_an_outsider():
    listed = bound(CHANNEL, admit=Admit(Level.LISTED, people=frozenset({MEMBER.id})))

    ours = decided(IN_CHANNEL, listed).scope
    theirs = decided(IN_CHANNEL, listed, speaker=replace(MEMBER, standing=Standing.GUEST)).scope

    assert ours.speaker_is_staff and not ours.outsiders_read
    assert theirs.outsiders_read and not theirs.speaker_is_staff


def test_an_account_is_read_as_it_is_written():
    assert parse_account(account(GUILD, "42")) == (GUILD, "42")
    for text in ("slack:T1", "slack:T1/", "slack:T1/U1/x", "U1"):
        with pytest.raises(MalformedId):
            parse_account(text)
