import pytest

from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.engine.agent.cores import Cores


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("", "no_such_module:Core"),
        ("", "{module}:Missing"),
        ("", "not a name"),
        ("class Core: ...", "{module}:Core"),
        ("class Core:\n def __init__(self, needed): ...", "{module}:Core"),
        ("class Core:\n def answer(self, scope, turn) ...", "{module}:Core"),
    ],
    ids=["no module", "no factory", "no name", "no answer", "needs arguments", "syntax error"],
)
def test_a_core_that_cannot_be_loaded_names_the_setting(tmp_path, monkeypatch, source, name):
    (tmp_path / f"{tmp_path.name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)

    with pytest.raises(SettingsError, match="BULKHEAD_AGENT"):
        Cores(Settings(agent=name.format(module=tmp_path.name)))
