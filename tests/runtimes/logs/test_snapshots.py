from polars.testing import assert_frame_equal

from caseloom.runtimes.logs.snapshots import read_snapshot, write_snapshot
from tests.runtimes.logs.support import CLAIMS, assert_same_log


def test_a_log_comes_back_whole(log_of, tmp_path):
    log = log_of(
        CLAIMS,
        """cases: region != "south", known: { verdict: after("Pay") }, holdout: last(50%), finished: all
        derive: { late: verdict == "late" or idle() > 3d, half: amount * 0.5, due: time + 1d }""",
    )
    write_snapshot(log, tmp_path / "kept")
    assert_same_log(read_snapshot(tmp_path / "kept"), log)


def test_a_dataset_comes_back_whole(dataset_of, tmp_path):
    data = dataset_of(CLAIMS, 'where: amount > 100, zone: "Europe/Rome", holdout: latest(50%, by: amount)')
    write_snapshot(data, tmp_path / "kept")
    again = read_snapshot(tmp_path / "kept")
    assert_frame_equal(again.rows, data.rows)
    assert again.held_out.tolist() == data.held_out.tolist()
    for name in ("metrics", "notes", "reading", "evaluator", "spellings"):
        assert getattr(again, name) == getattr(data, name)
