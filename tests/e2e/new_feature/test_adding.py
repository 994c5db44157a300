"""examples/feature/pins, added to a copy of the source as a contributor would add it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bulkhead
from bulkhead.gateway.db.unscoped.migrate import revisions
from tests.databases import on_postgres_too

HERE = Path(__file__).parent
TOP = HERE.parents[2]
SCHEMA_TESTS = [
    "tests/gateway/db/test_schema.py::test_the_migrations_make_the_declared_tables_and_no_other",
    "tests/gateway/db/test_schema.py::test_the_names_of_the_migrations_give_their_order",
]
REACHING_OUT = """
from bulkhead.gateway.db.tables.system import inbox
from bulkhead.gateway.db.unscoped.transaction import Transaction


def everybodys(store):
    return Transaction(store._connection).find(inbox)
"""


@pytest.fixture
def pins(tmp_path):
    shutil.copytree(Path(bulkhead.__file__).parent, tmp_path / "bulkhead")
    features = tmp_path / "bulkhead/gateway/features"
    folder = shutil.copytree(TOP / "examples/feature/pins", features / "pins")
    installed = features / "installed.py"
    installed.write_text(installed.read_text().replace("_NAMES = (\n", '_NAMES = (\n    "pins",\n'))
    take_the_next_number(*folder.glob("migrations/*.py"))
    return folder


def take_the_next_number(script):
    last = revisions()[0]
    free = f"{int(last) + 1:04}"
    numbers = f'revision = "{free}"\ndown_revision = "{last}"'
    script.write_text(re.sub(r"revision = .*\ndown_revision = .*", numbers, script.read_text()))
    script.rename(script.with_name(f"{free}_pins.py"))


@pytest.fixture
def python(tmp_path):
    """It imports the copy."""

    def run(*arguments):
        env = os.environ | {"PYTHONPATH": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=TOP, env=env, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    return run


@on_postgres_too
def test_one_folder_and_one_line_are_enough(pins, python, tmp_path):
    options = ("-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'inner'}")

    said = python("-m", "pytest", *options, HERE / "with_pins.py", *SCHEMA_TESTS)

    assert re.search(r"^8 passed\b", said, re.MULTILINE), said


def test_the_linters_refuse_a_feature_that_reaches_out(pins, python):
    (pins / "reaching.py").write_text(REACHING_OUT)
    lint = "from importlinter.cli import lint_imports; lint_imports(no_cache=True)"
    ruff = ("ruff", "check", "--no-cache", "--config", TOP / "pyproject.toml", pins)

    said = " ".join((python("-c", lint) + python("-m", *ruff)).split())

    assert "features.pins.reaching -> bulkhead.gateway.db.unscoped.transaction" in said
    assert "features.pins.reaching -> bulkhead.gateway.db.tables.system" in said
    assert "SLF001" in said
