import pytest
from aiohttp.test_utils import TestServer

from bulkhead.adapters.sandbox import demo
from bulkhead.adapters.sandbox.adapter import SandboxAdapter
from bulkhead.gateway.db.queries.console_tokens import Bearer, PassKind
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.enrolment import DEMO_TENANT
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.web.console.sessions import COOKIE
from bulkhead.gateway.web.server import build_app
from bulkhead.routing.places import Space
from tests.e2e.console.browsing import Browser
from tests.e2e.world import TENANT

HEAD_OFFICE = "discord:900000000000000077"


class Console:
    """The world's console. Its tenant gains `HEAD_OFFICE` as admin space, and a neighbour."""

    def __init__(self, world):
        self.world, self._browsers = world, []
        self._apply(f"""
            tenant = "{TENANT}"
            spaces = ["{world.space}", "{HEAD_OFFICE}"]
            admin_space = "{HEAD_OFFICE}"
            admins = ["{world.space}/{world.admin.id}"]
        """)
        self._apply(f'tenant = "{DEMO_TENANT}"\nspaces = ["{demo.SPACE}"]')
        world.gateway.runtime.adapters[demo.SPACE.platform] = SandboxAdapter()
        self.server = TestServer(build_app(world.gateway))

    def stranger(self):
        self._browsers.append(Browser(str(self.server.make_url("/"))))
        return self._browsers[-1]

    def member(self):
        """With a session, as a demoted admin has."""
        return self.signed_in(self.world.person())

    def space_admin(self):
        return self.signed_in(self.world.person("local", admin=True))

    def tenant_admin(self):
        return self.signed_in(self.world.admin)

    def operator(self):
        return self._with_session(Bearer(self._tenant(TENANT)))

    def neighbour(self):
        """The admin of another tenant."""
        return self._with_session(Bearer(self._tenant(DEMO_TENANT), demo.SPACE, demo.ADMIN.id))

    def signed_in(self, user):
        space = Space.parse(self.world.space)
        return self._with_session(Bearer(self._tenant(TENANT), space, user.id))

    async def close(self):
        for browser in self._browsers:
            await browser.http.close()
        await self.server.close()

    def _with_session(self, bearer):
        with self.world.db.transaction() as tx:
            token = tx.console_tokens.issue(PassKind.SESSION, bearer)
        browser = self.stranger()
        browser.http.cookie_jar.update_cookies({COOKIE: token})
        return browser

    def _tenant(self, name):
        with self.world.db.transaction(read_only=True) as tx:
            return tx.tenants.named(name).id

    def _apply(self, text):
        apply(self.world.db, parse_tenant_file(text))


@pytest.fixture
async def console(world):
    made = Console(world)
    await made.server.start_server()
    yield made
    await made.close()
