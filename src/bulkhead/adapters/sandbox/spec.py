"""The sandbox's `PlatformSpec`."""

from typing import TYPE_CHECKING

from bulkhead.adapters.grants import Grants
from bulkhead.adapters.protocol import Adapter
from bulkhead.adapters.spec import PlatformSettings, PlatformSpec
from bulkhead.routing.ids import Platform

if TYPE_CHECKING:
    from aiohttp import web


class _Sandbox(PlatformSpec[PlatformSettings]):
    platform = Platform.SANDBOX

    def is_set(self, settings: PlatformSettings) -> bool:
        return False

    def open(self, settings: PlatformSettings, grants: Grants) -> Adapter:
        from bulkhead.adapters.sandbox.adapter import SandboxAdapter

        return SandboxAdapter()

    def add_routes(
        self, app: "web.Application", adapter: Adapter, settings: PlatformSettings
    ) -> None:
        from bulkhead.adapters.sandbox.adapter import SandboxAdapter
        from bulkhead.adapters.sandbox.web import install

        assert isinstance(adapter, SandboxAdapter)
        install(app, adapter)


SPEC = _Sandbox()
