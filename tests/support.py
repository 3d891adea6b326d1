"""Helpers that many tests share."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"


def run_cli(*arguments, cwd=None, **environment):
    """Runs the command line in a process of its own."""
    command = [sys.executable, "-m", "caseloom.compiler", *map(str, arguments)]
    env = os.environ | {"CASELOOM_DEBUG": "1"} | environment
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", check=False)


def files_of(folder):
    """The bytes of each file under a folder, without hidden ones such as the cache."""
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {name: path.read_bytes() for name, path in paths.items() if path.is_file() and name[0] != "."}
