"""Runs work on a dask.distributed cluster. This is the only module that knows of dask."""

import asyncio
import logging
import os
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from . import progress
from .extras import require_extra
from .workers import Answer, ClusterError, Item, Outcome, attempt

LOCAL = "local"
# Seconds to wait for the scheduler to answer, and for a cluster with no running worker to get one.
CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60
_POLL_SECONDS = 1
_MAX_LOCAL_WORKERS = 8
_SILENT = logging.CRITICAL + 1
_PACKAGES = ("caseloom", "polars")

# This process's open connections, by the scratch folder that each has to itself.
_clients: dict[Path, Any] = {}
_step_client: ContextVar[Any] = ContextVar("step_client", default=None)
# Learners seed libraries that have one state for the whole process.
_one_step = threading.Lock()


@dataclass(frozen=True)
class Cluster:
    """The `Workers` that `connect` gives. It can be sent to a step, and comes back in a step's result."""

    address: str
    # An empty folder that all workers see. It goes, with all that is in it, when the connection is closed.
    scratch: Path

    def map(self, function: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
        return [outcome.result() for outcome in self._outcomes(_run, function, items)]

    def attempt(self, step: Callable[[Item], Answer], items: Sequence[Item]) -> list[Outcome[Answer]]:
        """Runs independent steps as tasks, each to its end, whichever of them has a `UserError`.

        A step may call `map`, which spreads its work over all workers.
        """
        return self._outcomes(_run_step, step, items)

    def _outcomes(
        self, run: Callable[[bytes, bytes], bytes], function: Callable[[Item], Answer], items: Sequence[Item]
    ) -> list[Outcome[Answer]]:
        if not self.scratch.is_dir():
            raise ClusterError(f"the cluster is closed, or its folder `{self.scratch}` is out of reach")
        client = _clients.get(self.scratch) or (_step_client.get() if run is _run else None)
        if client is None:
            # Any other task that waited for tasks could hold the very thread that they need.
            return [attempt(function, item) for item in items]
        # As bytes, calls are not searched for tasks, and the scheduler imports nothing of theirs.
        sent = _codec().dumps(function)
        with _explained(self.address):
            # Not as a keyword: dask would store a large one under that word, and mix up two calls.
            futures = client.map(
                run, [_codec().dumps(item) for item in items], [sent] * len(items), pure=False
            )
            try:
                _await(client, futures, self.address)
                return [_codec().loads(answer) for answer in client.gather(futures)]
            finally:
                for future in futures:
                    future.release()


def _run(item: bytes, sent: bytes) -> bytes:
    return _codec().dumps(attempt(_codec().loads(sent), _codec().loads(item)))


def _run_step(item: bytes, sent: bytes) -> bytes:
    """It leaves the worker's pool of threads, which stays free for the parts of logs."""
    with _dask().worker_client() as client, _one_step:
        token = _step_client.set(client)
        try:
            return _run(item, sent)
        finally:
            _step_client.reset(token)


@contextmanager
def connect(address: str, folder: Path) -> Generator[Cluster]:
    """`address` is a scheduler's, or `local` for workers on this machine. All workers must see `folder`."""
    require_extra("distributed", "cluster", "a cluster")
    with ExitStack() as stack:
        scratch = stack.enter_context(_scratch_in(folder))
        stack.enter_context(_quiet())
        client = stack.enter_context(_open(stack.enter_context(_local()) if address == LOCAL else address))
        with _explained(address):
            _require_fit_workers(client, address, scratch)
        _clients[scratch] = client
        stack.callback(_clients.pop, scratch)
        yield Cluster(address, scratch)


def _dask() -> Any:
    """Its public functions have no types."""
    return import_module("distributed")


def _codec() -> Any:
    """What dask itself sends functions and their answers with."""
    return import_module("cloudpickle")


@contextmanager
def _scratch_in(folder: Path) -> Generator[Path]:
    """Only this user may enter it, as it holds the log."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".cluster-", dir=folder, ignore_cleanup_errors=True)
    except OSError as failure:
        raise ClusterError(f"cannot write in `{folder}`: {failure.strerror}") from None
    with scratch as name:
        yield Path(name).absolute()


@contextmanager
def _quiet() -> Generator[None]:
    """Dask warns of, and logs tracebacks of, what it recovers from. What it cannot recover from is raised."""
    _dask()
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module=r"distributed\.")
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(_SILENT)
        yield


@contextmanager
def _local() -> Generator[Any]:
    require_extra("cryptography", "cluster", "a local cluster")
    settings: dict[str, object] = {
        # Learners keep all cores, as they do with no cluster.
        "distributed.nanny.pre-spawn-environ": {},
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
    }
    with (
        import_module("dask.config").set(settings),
        _dask().LocalCluster(
            n_workers=min(os.cpu_count() or 1, _MAX_LOCAL_WORKERS),
            threads_per_worker=1,
            memory_limit=None,
            # A worker runs whatever it is sent, so only this process gets the keys.
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=_SILENT,
        ) as cluster,
    ):
        yield cluster


def _open(target: Any) -> Any:
    try:
        if isinstance(target, str):
            # In a thread, as a notebook's own thread already runs a loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _greet(target)).result()
        return _dask().Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError):
        raise ClusterError(
            f"no dask scheduler answers at `{target}`",
            f"give the address that `dask scheduler` prints, as in `tcp://HOST:8786`, or `{LOCAL}`",
        ) from None


async def _greet(address: str) -> None:
    """A client would wait for ever on a port that is open but is no scheduler's, such as the dashboard's."""
    security = _dask().Security().get_connection_args("client")
    comm = await asyncio.wait_for(_dask().comm.connect(address, **security), CONNECT_SECONDS)
    await comm.close()


@contextmanager
def _explained(address: str) -> Generator[None]:
    try:
        yield
    except _dask().KilledWorker:
        raise ClusterError(
            "one task ended every worker that tried it, most likely for want of memory",
            "give the workers more memory, or split the log into smaller files",
        ) from None
    except (CancelledError, _dask().comm.CommClosedError, _dask().client.ClosedClientError):
        raise _lost(address) from None


def _require_fit_workers(client: Any, address: str, scratch: Path) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError:
        raise _no_workers(address) from None

    # A function inside another is sent as code, so a worker that lacks Caseloom can still run it.
    def look(folder: str, packages: tuple[str, ...]) -> tuple[bool, dict[str, str]]:
        from importlib.metadata import distributions

        found = {name: each.version for name in packages for each in distributions(name=name)}
        return os.access(folder, os.W_OK), found

    answers: dict[str, tuple[bool, dict[str, str]]] = client.run(
        look, str(scratch), _PACKAGES, on_error="ignore"
    )
    for worker, (sees_scratch, versions) in sorted(answers.items()):
        for name in _PACKAGES:
            if versions.get(name) != version(name):
                has = f"{name} {versions[name]}" if name in versions else f"no {name}"
                raise ClusterError(
                    f"the worker at `{worker}` has {has}", f"install {name} {version(name)} there"
                )
        if not sees_scratch:
            raise ClusterError(
                f"the worker at `{worker}` cannot write in `{scratch.parent}`",
                "workers must run as this user, and see the data and the output folder under the same paths",
            )


def _await(client: Any, futures: list[Any], address: str) -> None:
    """Dask itself would wait for ever on a cluster whose workers are all gone or paused."""
    last_alive = time.monotonic()
    while waiting := [future for future in futures if not future.done()]:
        progress.report("working on the cluster", 1 - len(waiting) / len(futures))
        try:
            waiting[-1].exception(timeout=_POLL_SECONDS)
        except TimeoutError:
            if client.status != "running":
                raise _lost(address) from None
            workers = client.scheduler_info(n_workers=-1).get("workers", {}).values()
            if any(worker["status"] == "running" for worker in workers):
                last_alive = time.monotonic()
            elif time.monotonic() - last_alive > PATIENCE_SECONDS:
                raise _no_workers(address) from None
        else:
            last_alive = time.monotonic()


def _lost(address: str) -> ClusterError:
    return ClusterError(f"lost the connection to the scheduler at `{address}`")


def _no_workers(address: str) -> ClusterError:
    return ClusterError(
        f"the cluster at `{address}` has had no running worker for {PATIENCE_SECONDS} s",
        f"start one with `dask worker {address}`; a worker that is short of memory pauses",
    )
