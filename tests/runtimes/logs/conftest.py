import textwrap

import pytest

from caseloom.runtimes.logs import read_dataset, read_log
from tests.runtimes.logs.support import options_of


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes into the test's folder, and gives the path."""

    def write(content, name="data.csv"):
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


@pytest.fixture
def log_of(saved):
    return lambda content, options="", name="data.csv": read_log(saved(content, name), options_of(options))


@pytest.fixture
def dataset_of(saved):
    return lambda content, options="", name="data.csv": read_dataset(
        saved(content, name), options_of(options, "dataset")
    )
