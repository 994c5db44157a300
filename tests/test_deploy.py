"""What no linter can know of the files in deploy/: that they agree with Bulkhead and each other."""

import re
from pathlib import Path

import yaml

from bulkhead.gateway.base.settings import load_settings, unknown_variables

TOP = Path(__file__).parents[1]
DEPLOY = TOP / "deploy"


def test_compose_gives_real_settings_and_time_to_drain(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
    for service in (services["serve"], services["worker"]):
        for name, value in service["environment"].items():
            monkeypatch.setenv(name, value)
        settings = load_settings()

        assert not unknown_variables()
        assert int(service["stop_grace_period"].removesuffix("s")) >= settings.drain_seconds + 45
        assert settings.home.is_relative_to(service["volumes"][0].removeprefix("state:"))


def test_the_roles_are_those_of_the_manual():
    manual = re.search(
        r"```sql\n(.*?)```", (TOP / "docs/how-to/postgresql.md").read_text(), re.DOTALL
    )

    assert manual[1].replace("'change-me'", ":'password'") in (DEPLOY / "roles.sql").read_text()


def test_the_build_sees_what_it_copies_and_nothing_else():
    copies = re.findall(r"^COPY (?!--from)(.+) \S+$", (DEPLOY / "Dockerfile").read_text(), re.M)
    first, *rules = re.findall(r"^[^#\n].*", (TOP / ".dockerignore").read_text(), re.M)

    assert first == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == set(" ".join(copies).split())
