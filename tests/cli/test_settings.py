import os
from unittest.mock import patch

import pytest

from bulkhead.gateway.base.settings import SettingsError, load_settings, reveal, unknown_variables

CLEAN = "SLACK_BOT_TOKEN=xoxb-1$HOME\nBULKHEAD_HTTP=127.0.0.1:9000\nOPENAI_API_KEY=key\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def with_env_file(content):
        (tmp_path / ".env").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_settings()

    monkeypatch.chdir(tmp_path)
    with patch.dict(os.environ):
        yield with_env_file


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "# Ours\n\nexport " + CLEAN.replace("=", " = ").replace("\n", "  # why\n"),
        CLEAN.replace("=", '="').replace("\n", '"\n'),
    ],
    ids=["clean", "notepad", "comments", "quotes"],
)
def test_the_env_file_serves_bulkhead_and_the_model_providers(load, text):
    settings = load(text)

    assert (reveal(settings.slack_bot_token), settings.port) == ("xoxb-1$HOME", 9000)
    assert os.environ["OPENAI_API_KEY"] == "key"


def test_the_environment_wins_over_the_file(load):
    os.environ["BULKHEAD_HTTP"] = "[::1]:9001"

    settings = load(CLEAN)

    assert (settings.host, settings.port) == ("::1", 9001)


def test_a_line_with_no_value_sets_nothing(load):
    settings = load("DISCORD_TOKEN=\nBULKHEAD_QUEUE_DEPTH=\nOPENAI_BASE_URL=\n")

    assert not settings.has_platform and settings.queue_depth == 200
    assert os.environ.get("OPENAI_BASE_URL") is None


def test_a_token_under_a_wrong_name_is_pointed_out_while_there_is_no_other(load):
    load("DISCORD_BOT_TOKEN=hush\n")
    assert unknown_variables() == [
        "DISCORD_BOT_TOKEN is not a setting. Did you mean `DISCORD_TOKEN`?"
    ]

    load("SLACK_BOT_TOKEN=xoxb-1\n")
    assert unknown_variables() == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("A=1\n\nDISCORD_TOKEN: hush\n", ".env, line 3: write NAME=value"),
        ('DISCORD_TOKEN="hush\n', ".env, line 1: write NAME=value"),
        ("DISCORD_TOKEN=“hush”\n", ".env, line 1: DISCORD_TOKEN has curled quotes"),
        ("DISCORD_TOKEN=hush\n".encode("utf-16"), "save it as UTF-8"),
        ("DISCORD_TOKEN=hush\n".encode("utf-16-le"), "save it as UTF-8"),
        ("BULKHEAD_HTTP=8470\n", "BULKHEAD_HTTP: write host:port"),
        ("BULKHEAD_QUEUE_DEPTH=hush\n", "BULKHEAD_QUEUE_DEPTH: Input should be a valid integer"),
        ("BULKHEAD_HOME=.env\n", "BULKHEAD_HOME: it must be a folder"),
    ],
)
def test_a_mistake_is_named_and_its_value_is_not_shown(load, content, message):
    with pytest.raises(SettingsError) as raised:
        load(content)

    assert message in str(raised.value) and "hush" not in str(raised.value)
