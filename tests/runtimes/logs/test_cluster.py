import os
import signal
import socket
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from caseloom.runtimes import cluster as clusters
from caseloom.runtimes.cluster import connect
from caseloom.runtimes.errors import UnknownNameError
from caseloom.runtimes.logs import read_log, read_partitioned
from caseloom.runtimes.logs.partitions import shuffling
from caseloom.runtimes.notes import collected, remark
from caseloom.runtimes.workers import ClusterError
from tests.runtimes.logs.clusters import running_cluster
from tests.runtimes.logs.support import assert_same_log, options_of
from tests.runtimes.logs.test_partitions import rows_of, write_files

pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("dask")) as started:
        yield started


@pytest.fixture
def cluster(running, tmp_path):
    with connect(running.address, tmp_path / "out") as connected:
        yield connected
    assert not list((tmp_path / "out").iterdir())


@pytest.fixture
def pattern(tmp_path, monkeypatch):
    monkeypatch.setattr(shuffling, "PART_ROWS", 150)
    return write_files(rows_of(), tmp_path)


def meet(folder, name):
    """Returns only once another call has come too."""
    (folder / name).touch()
    while not ((folder / "a").exists() and (folder / "b").exists()):
        time.sleep(0.01)
    return os.getpid()


def picky(name):
    remark(f"saw {name}")
    if name != "fine":
        raise UnknownNameError("column", [name], ["amount"])
    return name


def variants_of(log):
    return log.variants.counts, log.training


def die_once(marker, function, item):
    answer = function(item)
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return answer
    return os.kill(os.getpid(), signal.SIGKILL)


@dataclass
class Faulty:
    """One worker is killed in the given round, when its task's files are written but it has not answered."""

    cluster: clusters.Cluster
    marker: Path
    rounds: int

    def map(self, function, items):
        self.rounds -= 1
        return self.cluster.map(function if self.rounds else partial(die_once, self.marker, function), items)


def test_calls_run_side_by_side_in_the_worker_processes(running, cluster, tmp_path):
    alive = {worker.pid for worker in running.workers if worker.poll() is None}
    assert set(cluster.map(partial(meet, tmp_path), ["a", "b"])) == alive
    assert cluster.map(len, []) == []


def test_errors_and_remarks_come_back_in_order(cluster):
    names = ["fine", "amout", "other"]
    with collected() as remarks, pytest.raises(UnknownNameError) as caught:
        cluster.map(picky, names)
    assert vars(caught.value) == vars(UnknownNameError("column", ["amout"], ["amount"]))
    assert remarks == ["saw fine", "saw amout"]
    assert [outcome.answer for outcome in cluster.attempt(picky, names[::-1])] == [None, None, "fine"]
    with pytest.raises(ZeroDivisionError):
        cluster.map(partial(divmod, 1), [0])


def test_more_steps_than_workers_may_spread_their_work(cluster, pattern, tmp_path):
    log, whole = read_partitioned(pattern, options_of(""), cluster, cluster.scratch), read_log(pattern)
    for outcome in cluster.attempt(variants_of, [log] * 3):
        counts, training = outcome.result()
        assert counts == whole.variants.counts
        assert training.variants.counts == whole.training.variants.counts
    (outcome,) = cluster.attempt(partial(cluster.map, partial(meet, tmp_path)), [["a", "b"]])
    assert len(set(outcome.result())) == 2


def test_a_killed_worker_changes_nothing(running, cluster, pattern, tmp_path):
    faulty = Faulty(cluster, tmp_path / "killed", rounds=6)
    log = read_partitioned(pattern, options_of(""), faulty, cluster.scratch)
    assert sorted(worker.poll() or 0 for worker in running.workers)[:2] == [-signal.SIGKILL, 0]
    assert_same_log(log.whole(), read_log(pattern))
    running.add_worker()
    running.await_workers()


def test_a_step_whose_worker_is_killed_runs_again(running, cluster, tmp_path):
    step = partial(die_once, tmp_path / "killed", partial(cluster.map, abs))
    assert [outcome.result() for outcome in cluster.attempt(step, [[-1, -2], [-3]])] == [[1, 2], [3]]
    assert (tmp_path / "killed").exists()


def test_a_worker_with_another_version_is_refused(running, tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "version", lambda _: "0.0.1")
    with pytest.raises(ClusterError, match=r"install caseloom 0\.0\.1"), connect(running.address, tmp_path):
        pass


def test_losing_the_workers_and_then_the_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 3)
    with (
        running_cluster(tmp_path / "dask", workers=1) as running,
        connect(running.address, tmp_path) as cluster,
    ):
        monkeypatch.setattr(clusters, "PATIENCE_SECONDS", 1)
        running.workers[0].kill()
        running.workers[0].wait()
        with pytest.raises(ClusterError, match="no running worker"):
            cluster.map(abs, [1])
        with pytest.raises(ClusterError, match="no running worker"), connect(running.address, tmp_path):
            pass
        running.scheduler.kill()
        running.scheduler.wait()
        for _ in range(2):
            with pytest.raises(ClusterError, match="lost the connection"):
                cluster.map(abs, [1])


@pytest.mark.parametrize("listens", [False, True])
def test_an_address_where_no_scheduler_answers(tmp_path, monkeypatch, listens):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.5)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if listens:
            own.listen()
        address = f"tcp://127.0.0.1:{own.getsockname()[1]}"
        with pytest.raises(ClusterError, match="no dask scheduler answers"), connect(address, tmp_path):
            pass
    assert not list(tmp_path.iterdir())


def test_a_local_cluster(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(clusters, "_MAX_LOCAL_WORKERS", 1)
    with connect("local", tmp_path) as cluster:
        assert cluster.map(partial(cluster.map, abs), [[-1, -2], [-3]]) == [[1, 2], [3]]
        assert cluster.attempt(partial(cluster.map, abs), [[-1, -2]])[0].result() == [1, 2]
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ClusterError, match="closed"):
        cluster.map(abs, [1])
