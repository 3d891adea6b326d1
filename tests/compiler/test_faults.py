"""Whatever befalls a build, the last good output stays whole and the next build is right."""

import errno
import os
import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from caseloom.compiler import build
from caseloom.compiler.diagnostics import SpecError
from tests.compiler.test_written_tables import CHAIN
from tests.support import files_of, run_cli

OLD = f"{CHAIN}\nexport level to dmn, spiff"
NEW = f"{CHAIN.replace('amount < 10', 'amount < 7')}\nexport level to dmn, camunda7, flowable"
# It says when the slow imports are done, so that kills fall on the build itself.
BUILDER = """
import sys
from caseloom.compiler import build
build(sys.argv[1], sys.argv[2] + "-warm")
print(flush=True)
build(sys.argv[1], sys.argv[2], fresh=True)
print(flush=True)
"""


@pytest.fixture
def outputs(build_spec, spec_file, tmp_path):
    """What the two specs give. The old one's output is in `out`."""
    new = files_of(build(spec_file(NEW, "new.loom"), tmp_path / "expected").out)
    return files_of(build_spec(OLD).out), new


def test_a_build_killed_at_twenty_moments(outputs, build_spec, tmp_path):
    def start():
        command = [sys.executable, "-c", BUILDER, tmp_path / "new.loom", tmp_path / "out"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE)
        process.stdout.readline()
        return process

    with start() as process:
        began = time.perf_counter()
        process.stdout.readline()
        span = time.perf_counter() - began
    dice = random.Random(0)
    for _ in range(20):
        assert files_of(build_spec(OLD).out) == outputs[0]
        with start() as process:
            time.sleep(dice.uniform(0, span))
            process.kill()
        assert files_of(tmp_path / "out") in outputs
    assert files_of(build(tmp_path / "new.loom", tmp_path / "out").out) == outputs[1]
    assert [path.name for path in (*tmp_path.glob(".*"), *(tmp_path / "out").glob(".*"))] == [".lock"]


@pytest.mark.parametrize("moves", [0, 3, 9])
def test_beside_a_users_files_a_cut_off_move_is_finished_by_the_next_build(
    moves, outputs, tmp_path, monkeypatch
):
    (tmp_path / "out/level/notes.txt").write_text("mine")
    replace, left = Path.replace, iter(range(moves))

    def failing(path, target):
        if ".ready" in path.parts and next(left, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Path, "replace", failing)
        build(tmp_path / "new.loom", tmp_path / "out")
    assert files_of(build(tmp_path / "spec.loom", tmp_path / "out").out) == outputs[0] | {
        "level/notes.txt": b"mine"
    }


@pytest.mark.parametrize("room", [0, 300, 1500, 4000])
def test_a_full_disk(room, outputs, tmp_path):
    """A limit on file size fails writes half-way, as a full disk does."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [
        sys.executable,
        "-B",
        "-m",
        "caseloom.compiler",
        "build",
        tmp_path / "new.loom",
        "-o",
        tmp_path / "out",
    ]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "error[E0305]: cannot write" in done.stderr
    assert files_of(tmp_path / "out") == outputs[0]
    assert files_of(build(tmp_path / "new.loom", tmp_path / "out").out) == outputs[1]


def test_an_output_folder_that_cannot_be_written(outputs, tmp_path, monkeypatch):
    """Permissions do not bind root, as whom CI may run."""
    mkdir = os.mkdir

    def refusing(path, *arguments):
        if Path(path).parent == tmp_path / "out":
            raise PermissionError(errno.EACCES, "Permission denied", path)
        mkdir(path, *arguments)

    with (
        monkeypatch.context() as patched,
        pytest.raises(SpecError, match=r"cannot write to .*out`: Permission denied"),
    ):
        patched.setattr(os, "mkdir", refusing)
        build(tmp_path / "new.loom", tmp_path / "out")
    assert files_of(tmp_path / "out") == outputs[0]
    done = run_cli("build", tmp_path / "new.loom", "-o", tmp_path / "new.loom/out")
    assert (done.returncode, "cannot write" in done.stderr) == (1, True)


def test_builds_into_one_folder_take_turns(outputs, tmp_path):
    commands = [
        [
            sys.executable,
            "-m",
            "caseloom.compiler",
            "build",
            tmp_path / name,
            "-o",
            tmp_path / "both",
            "--fresh",
        ]
        for name in ("spec.loom", "new.loom") * 2
    ]
    builds = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [each.wait() for each in builds] == [0] * 4
    assert files_of(tmp_path / "both") in outputs


def test_an_error_writes_nothing(outputs, build_spec, tmp_path):
    for out in ("out", "never"):
        with pytest.raises(SpecError, match="there is no file"):
            build_spec(f'{NEW}\nlog l from "absent.csv"', out)
    assert files_of(tmp_path / "out") == outputs[0]
    assert not (tmp_path / "never").exists()


def test_a_disk_that_fills_up_under_the_output_alone(outputs, tmp_path, monkeypatch):
    def full(source, target, **_):
        raise OSError(errno.ENOSPC, "No space left on device", source, None, target)

    monkeypatch.setattr("shutil.copyfile", full)
    with pytest.raises(SpecError, match=r"cannot write to `\S*out`: No space left on device\n"):
        build(tmp_path / "new.loom", tmp_path / "out")
    assert files_of(tmp_path / "out") == outputs[0]
