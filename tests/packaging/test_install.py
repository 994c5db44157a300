import re
from pathlib import Path

import aiohttp
import pytest

from bulkhead.adapters import sandbox
from bulkhead.gateway.web import console
from tests.cli.shell import NORTHWIND, free_address
from tests.rig import Process
from tests.rig.providers import Providers

PAGE_FILES = sorted(Path(sandbox.__file__).with_name("page").iterdir())
CONSOLE_FILES = sorted(Path(console.__file__).with_name("static").iterdir())
PATIENCE_SECONDS = 180
"""The first start also compiles every module."""


async def finished(command, env, folder):
    async with Process(command, env, folder) as process:
        assert await process.wait(PATIENCE_SECONDS) == 0
    return process.logs


async def check_console(printed, http):
    """Each section is drawn, so its templates are in the wheel."""
    home = await (await http.post(re.search(r"/console/sign-in/\w+", printed)[0])).text()
    links = set(re.findall(r'href="(/console/[^"?]+)"', home))
    assert {"/console/walls", "/console/blocks"} <= links
    for path in [*links, *(f"/console/static/{file.name}" for file in CONSOLE_FILES)]:
        assert await (await http.get(path)).read(), path


async def test_it_migrates_an_empty_home_and_serves_the_sandbox(bulkhead, tmp_path):
    address = free_address()
    async with (
        Process([bulkhead, "serve"], {"BULKHEAD_HTTP": address}, tmp_path) as server,
        aiohttp.ClientSession(
            f"http://{address}", raise_for_status=True, cookie_jar=aiohttp.CookieJar(unsafe=True)
        ) as http,
    ):
        await server.alive_until(server.logged('"connected"', PATIENCE_SECONDS))

        assert await (await http.get("/readyz")).json() == {"database": "ok", "sandbox": "ok"}
        for file in PAGE_FILES:
            path = "/" if file.name == "index.html" else f"/sandbox/page/{file.name}"
            assert await (await http.get(path)).read(), path
        assert "compartment acme" in await finished([bulkhead, "routes"], {}, tmp_path)
        await check_console(await finished([bulkhead, "console"], {}, tmp_path), http)
        assert await server.stop() == 0


@pytest.mark.parametrize("source", ["wheel"], indirect=True)
async def test_each_provider_answers_with_no_extra_installed(bulkhead, tmp_path):
    models = ["anthropic:claude-sonnet-4-5", "openai:gpt-5", "openai-chat:any", "ollama:llama3.2"]
    profiles = [f'[profiles.p{n}]\npersona = "."\nmodel = "{m}"\n' for n, m in enumerate(models)]
    (tmp_path / "tenant.toml").write_text("".join([NORTHWIND, *profiles]))
    await finished([bulkhead, "apply", "tenant.toml"], {}, tmp_path)

    async with Providers() as providers:
        report = await finished([bulkhead, "doctor"], providers.env(), tmp_path)

    assert [model for model in models if f"{model} answers" not in report] == []
