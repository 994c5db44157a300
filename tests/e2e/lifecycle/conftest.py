from tests.e2e.tools.conftest import independent_of_the_machines_speed, tracker

__all__ = ["independent_of_the_machines_speed", "tracker"]
