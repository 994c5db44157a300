from tests.collector import collector  # noqa: F401
