"""`doctor` makes the platform calls that a turn depends on."""

from tests.cli.test_doctor import failures, installed  # noqa: F401


async def test_every_call_is_tried_and_nothing_is_posted(installed, slack, discord):  # noqa: F811
    slack.fail("usergroups.list", 200, error="fatal_error")

    report = await installed.run_beside_doubles("doctor")

    assert report.count("ok   Platform calls: ") == 2
    assert "chat.update" in report and "posting" in report
    assert not (slack.posts or discord.posts)


async def test_each_failed_call_is_named(installed, slack, discord):  # noqa: F811
    slack.fail("conversations.info", 200, error="fatal_error")
    slack.fail("chat.postMessage", 200, error="restricted_action")
    discord.fail("GET /channels/*/messages", 403)

    report = await installed.run_beside_doubles("doctor", status=1)

    history, info, post = sorted(failures(report))
    assert "/messages: HTTP 403" in history
    assert "chat.postMessage: restricted_action" in info + post
    assert "conversations.info: fatal_error" in info + post
