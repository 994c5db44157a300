"""A compartment's Knowledge tab."""

import pytest
from aiohttp import FormData

from tests.e2e.world import TENANT


def with_files(form, **files):
    data = FormData({name: value for name, value in form.values.items() if name != "files"})
    for name, content in files.items():
        data.add_field("files", content, filename=f"{name}.html")
    return data


@pytest.mark.only("slack")
async def test_its_admin_uploads_and_removes_and_a_neighbour_can_do_neither(world, console):
    await world.channel(compartment="acme")
    with world.db.transaction(read_only=True) as tx:
        acme = tx.tenant(tx.tenants.named(TENANT).id).compartments.team_named("acme")
    path, admin = f"/compartments/{acme.id}/knowledge", console.space_admin()
    form = (await admin.get(path)).form("Add")
    large = b"<title>&lt;script&gt;x</title><p>A quokka.</p><!--" + b"-x" * 1_000_000 + b"-->"

    page = await admin.request("POST", form.action, data=with_files(form, zoo=large, blank=b""))

    assert "1 document added" in page and "it is empty" in page
    assert "<script>x" in page and "<script>x" not in page.html
    neighbour = console.neighbour()
    assert (await neighbour.get(path)).status == 404
    assert "no compartment" in await neighbour.send(page.form("Remove"))
    assert world.stored("quokka")
    assert "0 documents" in await admin.press(page, "Remove")
    assert not world.stored("quokka")
