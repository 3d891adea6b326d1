"""Runs the scripts in `js/`. npm fetches what they need on first use."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

JS = Path(__file__).with_name("js")


def installed():
    """The folder with the packages."""
    if not shutil.which("node") or not shutil.which("npm"):
        pytest.skip("needs Node.js and npm on the PATH")
    modules, wanted = JS / "node_modules", (JS / "package.json").read_bytes()
    stamp = modules / ".installed.json"
    with FileLock(JS / ".lock"):
        if not stamp.is_file() or stamp.read_bytes() != wanted:
            flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps"]
            subprocess.run(["npm", "install", *flags], cwd=JS, check=True)
            stamp.write_bytes(wanted)
    return modules


def run_script(name, *arguments, browser=False, **environment):
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), "")
    if browser and not chromium:
        pytest.skip("needs Chromium on the PATH, or named by CHROMIUM")
    installed()
    env = os.environ | {"CHROMIUM": chromium} | environment
    command = ["node", name, *map(str, arguments)]
    return json.loads(subprocess.run(command, cwd=JS, env=env, stdout=subprocess.PIPE, check=True).stdout)


def lint_findings(paths):
    """All but the warning for a Camunda 8 task that sets no variable, and so has no form."""
    found = run_script("lint.mjs", *paths)
    assert len(found) == len(paths) > 0
    needless = "warn", "camunda-compat/user-task-definition"
    return [
        (file, each)
        for file in found
        for each in found[file]
        if (each["category"], each.get("rule")) != needless
    ]
