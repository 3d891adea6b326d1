"""A real scheduler with worker processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

_ROOT = Path(__file__).parents[3]
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass
class Running:
    folder: Path
    stack: ExitStack
    address: str = ""
    scheduler: subprocess.Popen | None = None
    workers: list[subprocess.Popen] = field(default_factory=list)

    def add_worker(self, memory="0"):
        """With no nanny, the process that is started is the worker itself, and stays dead once killed."""
        options = ["--nthreads", "1", "--no-nanny", "--memory-limit", memory, "--death-timeout", "60"]
        self.workers.append(self.start("worker", self.address, *options))

    def await_workers(self):
        from distributed import Client

        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(sum(worker.poll() is None for worker in self.workers), timeout=120)

    def start(self, role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments, *_LOOPBACK]
        # Workers import the tests' own functions.
        settings = {"PYTHONPATH": str(_ROOT), "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        output = self.stack.enter_context((self.folder / f"{role}.log").open("a"))
        process = subprocess.Popen(command, cwd=self.folder, env=os.environ | settings, stderr=output)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process


@contextmanager
def running_cluster(folder, workers=2, memory="0"):
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        running, file = Running(folder, stack), folder / "scheduler.json"
        running.scheduler = running.start("scheduler", "--port", "0", "--scheduler-file", str(file))
        while not (file.exists() and file.read_text().endswith("}")):
            assert running.scheduler.poll() is None, (folder / "scheduler.log").read_text()
            time.sleep(0.05)
        running.address = json.loads(file.read_text())["address"]
        for _ in range(workers):
            running.add_worker(memory)
        if workers:
            running.await_workers()
        yield running
