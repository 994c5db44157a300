import pytest

from tests.archives.zips import pack, sample
from tests.cli.conftest import shell  # noqa: F401


@pytest.fixture
def stocked(shell):  # noqa: F811
    """The shell, with the sample archive imported as the tenant `example`."""
    pack("sample.zip", sample())
    shell.run("import archive sample.zip")
    return shell
