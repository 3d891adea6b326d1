"""Caseloom works as users install it, and opens what each release stored."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import polars as pl
import pytest
from packaging.requirements import Requirement
from polars.testing import assert_frame_equal

from caseloom.runtimes import load
from caseloom.runtimes.errors import ModelError
from caseloom.runtimes.storage import FORMAT, LOADERS
from tests.support import ROOT

STORED = ROOT / "tests/stored"
APPLY = "import sys; from caseloom.runtimes import load; print(load('out/routing').apply(sys.argv[1]).height)"


def required_by(name, found):
    for requirement in map(Requirement, metadata.requires(name) or ()):
        if (
            not requirement.marker or requirement.marker.evaluate({"extra": ""})
        ) and requirement.name not in found:
            found.add(requirement.name)
            required_by(requirement.name, found)
    return found


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    if not shutil.which("git"):
        pytest.skip("needs git on the PATH")
    folder = tmp_path_factory.mktemp("clone")
    for name in ("compiler", "grammar", "runtimes", "templates"):
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "node_modules")
        )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for step in ("init -q", "add -A", "-c user.name=test -c user.email=test@example.org commit -qm Copy"):
        subprocess.run(["git", *step.split()], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_main_job_runs_when_installed_without_extras(origin, clone, tmp_path):
    """It gets the declared dependencies and no others, linked from this environment to spare downloads."""
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(tmp_path / "env")}))
    for name in required_by("caseloom", set()):
        for top in {file.parts[0] for file in metadata.files(name)} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(metadata.distribution(name).locate_file(top))
    pip, source = [sys.executable, "-m", "pip", "--quiet"], f"git+{clone.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone], check=True)
        (source,) = tmp_path.glob("*.whl")
    subprocess.run([*pip[:3], "--python", python, "install", "--quiet", "--no-deps", source], check=True)

    def run(*command):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)

    command, data = python.with_name("caseloom"), ROOT / "specs/data/claims.csv"
    built = run(command, "build", ROOT / "specs/claims.loom", "-o", "out")
    assert built.returncode == 0, built.stderr
    assert int(run(python, "-c", APPLY, data).stdout) > 2000
    (tmp_path / "neural.loom").write_text(
        f'log l from "{data.as_posix()}"\npredictor p from l {{ model: lstm }}'
    )
    assert "[neural]" in run(command, "build", "neural.loom").stderr


@pytest.mark.parametrize(
    "folder", sorted(STORED.glob("format_*/*/")), ids=lambda path: "-".join(path.parts[-2:])
)
def test_a_stored_model_gives_what_it_gave_when_it_was_stored(folder):
    found = load(folder).apply(next(folder.glob("input.*")))
    assert_frame_equal(found, pl.read_parquet(folder / "expected.parquet"), rel_tol=1e-4)


def test_the_current_format_has_a_stored_model_of_every_kind():
    kinds = {json.loads(path.read_bytes())["kind"] for path in STORED.glob(f"format_{FORMAT}/*/model.json")}
    assert kinds == set(LOADERS)


@pytest.mark.parametrize(
    ("edit", "words"), [(('"format": 1', '"format": 99'), "later Caseloom"), (('"net"', '"nett"'), "damaged")]
)
def test_a_model_that_cannot_be_opened_says_why(edit, words, tmp_path):
    (tmp_path / "model.json").write_text((STORED / "format_1/routing/model.json").read_text().replace(*edit))
    with pytest.raises(ModelError, match=words):
        load(tmp_path)
