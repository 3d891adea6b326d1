"""A build on a real scheduler with two workers writes what one process does."""

import operator
import os
import signal
import threading
from functools import partial

import pytest
from distributed import LocalCluster

from caseloom.compiler import build
from caseloom.compiler.diagnostics import SpecError
from caseloom.runtimes.applying import apply_stored
from caseloom.runtimes.cluster import connect
from tests.planted import planted_log
from tests.support import files_of

SPEC = """
log orders from "parts/*.parquet"
process flow from orders
decisions routing from flow
audit review from orders { against: routing }
dataset cases from orders { at: end }
patterns usual from orders { top: 5 }
export routing to camunda7, dmn
export orders to csv
"""


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as running:
        yield running


@pytest.fixture(autouse=True)
def parts(tmp_path, monkeypatch):
    """Cases run across the files."""
    (tmp_path / "parts").mkdir()
    for number, part in enumerate(planted_log(600).sort("time").iter_slices(1500)):
        part.write_parquet(tmp_path / f"parts/{number}.parquet")
    monkeypatch.chdir(tmp_path)


def test_the_same_files_with_a_worker_killed_on_the_way(cluster, spec_file, tmp_path):
    spec_file(SPEC)
    killed = []

    def kill_a_worker(run):
        if run.block.name == "flow":
            killed.append(next(iter(cluster.workers.values())).pid)
            threading.Timer(0.2, os.kill, (killed[0], signal.SIGKILL)).start()

    alone = build("spec.loom", "alone")
    spread = build("spec.loom", "spread", cluster=cluster.scheduler_address, on_run=kill_a_worker)
    assert killed
    assert files_of(spread.out) == files_of(alone.out)
    applied = apply_stored(spread.out / "routing", "parts/*.parquet", cluster=cluster.scheduler_address)
    assert applied.equals(apply_stored(alone.out / "routing", "parts/*.parquet"))
    assert [path.name for path in tmp_path.rglob(".cluster*")] == []


def test_an_error_on_a_worker_points_into_the_spec(cluster, spec_file):
    with pytest.raises(SpecError, match=r"(?s)has no column `amout`.*spec.loom:1"):
        build(
            spec_file('log l from "parts/*.parquet" { events: amout > 1 }'),
            "out",
            cluster=cluster.scheduler_address,
        )


def test_large_functions_of_calls_in_a_row_are_kept_apart(cluster, tmp_path):
    with connect(cluster.scheduler_address, tmp_path) as workers:
        for letter in "abcdefgh":
            assert workers.map(partial(operator.getitem, letter * 300_000), range(4)) == [letter] * 4
