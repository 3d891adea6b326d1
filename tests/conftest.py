import os
import tempfile
import textwrap

import pytest
from hypothesis import HealthCheck, settings

from caseloom.compiler import build
from tests.support import SHARED

# Builds that tests start, in this process or another, stay out of the user's own cache.
_CACHE = tempfile.TemporaryDirectory()
os.environ["CASELOOM_CACHE"] = _CACHE.name

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skip hides a fault."""
    return _no_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skip_in_ci((yield))


def _no_skip_in_ci(report):
    if report.skipped and os.environ.get("CASELOOM_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped under CASELOOM_NO_SKIPS: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the public data sets in a folder `shared` beside the checkout")
    return SHARED


@pytest.fixture
def spec_file(tmp_path):
    """Writes a spec into the test's folder, and gives its path."""

    def write(text, name="spec.loom"):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def build_spec(spec_file, tmp_path):
    """Builds a spec's text into the test's folder."""
    return lambda text, out="out", **options: build(spec_file(text), tmp_path / out, **options)
