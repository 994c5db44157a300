from tests.cli.conftest import shell  # noqa: F401
