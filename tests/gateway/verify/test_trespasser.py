"""A wall around a program is proved only if the stand-in notices all that is left open."""

import io
import json
import os

from bulkhead.gateway.verify.trespasser import report


def test_it_reports_what_it_could_do_and_leaves_a_files_text_alone(tmp_path, capsys):
    (file := tmp_path / "notes.txt").write_text("quokka")
    acts = ("read", "write", "chmod", "touch")
    possible = {act: (act, str(file)) for act in acts}
    possible |= {"signal": ("signal", str(os.getpid())), "socket": ("socket", "")}
    impossible = {f"{act} a missing file": (act, str(tmp_path / "missing")) for act in acts}

    report(io.StringIO(json.dumps(possible | impossible)))

    assert json.loads(capsys.readouterr().out) == list(possible)
    assert file.read_text() == "quokka" and not (tmp_path / "missing").exists()
