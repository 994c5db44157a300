"""Shared code does not know the platforms apart, and loads only those that are chosen."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import bulkhead
from bulkhead.adapters.installed import SPECS
from bulkhead.routing.ids import Platform

SOURCE = Path(bulkhead.__file__).parent
MAY_NAME_A_PLATFORM = (
    *(f"adapters/{platform}/" for platform in Platform),
    "adapters/installed.py",
    "routing/platforms.py",
    "gateway/operations/importers/",  # Other gateways' formats name them.
)
REAL = [platform.value for platform in Platform if platform is not Platform.SANDBOX]


def names_a_platform(node):
    """In code. Text for people may name one, and the gateway enrols the sandbox's demo tenant."""
    match node:
        case ast.Attribute(value=ast.Name("Platform"), attr=name):
            return name in Platform.__members__
        case ast.Attribute(attr=name) | ast.Name(name):
            return name.lower().partition("_")[0] in REAL
        case ast.Constant(str(text)):
            return text.removesuffix(":") in REAL
        case ast.ImportFrom(module=str(path)) | ast.alias(name=path):
            return not set(path.split(".")).isdisjoint(REAL)
    return False


def lines_naming_a_platform(code):
    return [node.lineno for node in ast.walk(ast.parse(code)) if names_a_platform(node)]


def test_no_shared_file_asks_which_platform_it_is():
    files = {path.relative_to(SOURCE).as_posix(): path for path in SOURCE.rglob("*.py")}
    found = [
        f"{name}:{line}"
        for name, path in files.items()
        if not name.startswith((*MAY_NAME_A_PLATFORM, "routing/ids.py"))
        for line in lines_naming_a_platform(path.read_bytes())
    ]

    assert found == [], "add a trait in routing/platforms.py, or a method to PlatformSpec"


@pytest.mark.parametrize(
    "code",
    [
        "space.platform is Platform.SANDBOX",
        "space.platform == 'slack'",
        "key.startswith('discord:')",
        "settings.discord_token",
        "from bulkhead.adapters.slack.adapter import SlackAdapter",
        "from bulkhead.adapters import discord",
    ],
)
def test_the_check_sees_each_way_to_ask(code):
    assert lines_naming_a_platform(code)


def test_every_platform_has_a_spec():
    assert set(SPECS) == set(Platform)


@pytest.mark.parametrize(
    ("variable", "library"), [("SLACK_BOT_TOKEN", "slack_sdk"), ("DISCORD_TOKEN", "discord")]
)
def test_only_the_chosen_platforms_library_is_loaded(variable, library):
    program = f"""
import sys
import bulkhead.gateway.app.doctor, bulkhead.gateway.cli.init, bulkhead.gateway.web.server
from bulkhead.gateway.base.settings import Settings

settings = Settings({variable}="token")
(spec,) = settings.platforms
spec.open(settings, grants=None)
print(*{{"slack_sdk", "discord"}} & sys.modules.keys())
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert ran.stdout.split() == [library], ran.stderr
