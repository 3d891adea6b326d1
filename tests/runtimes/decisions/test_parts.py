"""A log in parts gives what the whole log gives."""

import pytest
from polars.testing import assert_frame_equal

from caseloom.runtimes.decisions import observations
from caseloom.runtimes.logs import PartitionedLog, excerpts
from caseloom.runtimes.models.log_options import LogOptions
from tests.planted import planted_log
from tests.runtimes.decisions.support import mined, rules_of
from tests.runtimes.logs.support import whole_and_partitioned
from tests.support import files_of


@pytest.fixture
def logs(tmp_path, monkeypatch):
    monkeypatch.setattr(excerpts, "_ENOUGH_TO_JUDGE", 200)
    monkeypatch.setattr(excerpts, "_ENOUGH_TO_TEST", 50)
    monkeypatch.setattr(PartitionedLog, "whole", None)
    return whole_and_partitioned(planted_log(600, with_chance=True).sort("time"), tmp_path, LogOptions())


@pytest.mark.parametrize(
    ("most", "options"),
    [(10**6, {"tables": "shared", "compare": ("forest",)}), (250, {}), (250, {"tables": "per_predecessor"})],
)
def test_the_same_files_metrics_and_notes(logs, tmp_path, monkeypatch, most, options):
    monkeypatch.setattr(observations, "MAX_SAMPLES", most)
    whole, parts = (mined(log, **options) for log in logs)
    whole.save(tmp_path / "whole")
    parts.save(tmp_path / "parts")
    assert files_of(tmp_path / "whole") == files_of(tmp_path / "parts")
    assert (whole.metrics, whole.notes, whole.warnings) == (parts.metrics, parts.notes, parts.warnings)
    assert_frame_equal(whole.scored.events, parts.scored.events)
    assert any("seeded draw" in note for note in whole.notes) == (most == 250)


def test_the_figures_count_all_samples_after_a_draw(logs, monkeypatch):
    def totals():
        found = {}
        for table, samples in rules_of(mined(logs[1]), "table", "samples"):
            found[table] = found.get(table, 0) + samples
        return found

    exact = totals()
    monkeypatch.setattr(observations, "MAX_SAMPLES", 100)
    assert totals() == exact
    assert min(exact.values()) > 400


def test_apply_gives_the_same_rows(logs):
    model = mined(logs[0]).stored
    assert_frame_equal(*map(model.apply, logs))
