"""Runs the scripts in `js/`. npm fetches what they need on first use."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

JS = Path(__file__).with_name("js")


def run_script(name, *arguments, browser=False, **environment):
    if not shutil.which("node") or not shutil.which("npm"):
        pytest.skip("needs Node.js and npm on the PATH")
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), "")
    if browser and not chromium:
        pytest.skip("needs Chromium on the PATH, or named by CHROMIUM")
    if not (JS / "node_modules/.package-lock.json").is_file():
        subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=JS, check=True)
    env = os.environ | {"CHROMIUM": chromium} | environment
    command = ["node", name, *map(str, arguments)]
    return json.loads(subprocess.run(command, cwd=JS, env=env, stdout=subprocess.PIPE, check=True).stdout)
