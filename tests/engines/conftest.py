import pytest

from tests.engines.bridge import Bridge
from tests.engines.camunda8_engine import Camunda8Engine
from tests.engines.spiff_engine import SpiffEngine

_STARTERS = {
    "camunda7": lambda: Bridge("Camunda7"),
    "camunda8": Camunda8Engine,
    "flowable": lambda: Bridge("Flowable"),
    "spiff": SpiffEngine,
    "dmn": lambda: Bridge("Drools"),
}


@pytest.fixture(scope="session")
def engines():
    """Gives the engine for a target, which starts on first use."""
    running = {}

    def engine(target):
        if target not in running:
            running[target] = _STARTERS[target]()
        return running[target]

    yield engine
    for each in running.values():
        each.close()
