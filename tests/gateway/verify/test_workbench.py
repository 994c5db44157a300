"""`verify` tries both of the workbench's walls: the system's, and which files code is given."""

from bulkhead.gateway.features.workbench import conversation_files
from bulkhead.gateway.operations.walls.last_verified import Verdict
from bulkhead.gateway.services.confinement import supervising
from bulkhead.gateway.verify import doorways
from tests.gateway.verify.install import TWO_CLIENTS


def test_both_are_seen_to_fall(install, monkeypatch):
    install.apply(TWO_CLIENTS)
    everybodys = {}

    async def load(context):
        return dict(everybodys), []

    async def keep(context, given, execution):
        everybodys.update(execution.working)
        return []

    monkeypatch.setattr(supervising, "confined", lambda command, permit, supervisor: command)
    monkeypatch.setattr(conversation_files, "load", load)
    monkeypatch.setattr(conversation_files, "keep", keep)
    monkeypatch.setattr(doorways, "_ALWAYS_THOROUGH", 2)
    report = install.verify()

    assert report.verdict is Verdict.LEAKED
    for what in "read another compartment’s folder", "open a network socket":
        assert f"Code in the workbench can {what}." in report.leaks
    assert any("conversation" in leak for leak in report.leaks)
