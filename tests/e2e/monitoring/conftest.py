from tests.collector import collector  # noqa: F401
from tests.e2e.tools.conftest import independent_of_the_machines_speed, tracker  # noqa: F401
