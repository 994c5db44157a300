"""A platform that nobody has described trusts nobody."""

import pytest

from bulkhead.routing.envelopes import Speaker, Standing
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Space
from bulkhead.routing.platforms import TRAITS, Traits
from bulkhead.routing.roles import Tenant, is_staff

THIRD = Space("matrix", "home")
MEMBER = Speaker(id="ann", name="ann", standing=Standing.MEMBER, roles=frozenset({"helpers"}))


def tenant(*staff_roles):
    return Tenant(id="t", name="acme", admin_space=THIRD, staff_roles=frozenset(staff_roles))


def test_every_platform_has_traits():
    assert set(TRAITS) == set(Platform)


def test_a_platform_with_no_traits_gets_no_answer():
    with pytest.raises(KeyError):
        is_staff(tenant(), THIRD, MEMBER)


def test_on_a_new_platform_staff_are_only_those_whom_the_tenant_names(monkeypatch):
    monkeypatch.setitem(TRAITS, THIRD.platform, Traits(name="Matrix"))

    assert is_staff(tenant("helpers"), THIRD, MEMBER)
    assert not is_staff(tenant(), THIRD, MEMBER)
    assert not is_staff(tenant(THIRD.id), THIRD, MEMBER)
