import pytest

pytestmark = pytest.mark.only("slack")


async def test_admins_and_the_operator_are_let_in_and_nobody_else(console):
    for who in (console.space_admin, console.tenant_admin, console.operator, console.neighbour):
        assert "Sign out" in await who().get("")

    stranger, member = await console.stranger().get(""), await console.member().get("")

    assert (stranger.status, member.status) == (401, 403)
    assert "/bulkhead console" in stranger and "not an admin" in member
