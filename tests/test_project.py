"""The layout, the manual and the examples keep to what the project says of them."""

import ast
import gzip
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from caseloom.compiler import build, check
from caseloom.compiler.reference import reference_manual
from caseloom.compiler.syntax.formatter import formatted
from tests.support import ROOT, files_of

SOURCES = [
    path for top in ("compiler", "grammar", "runtimes", "templates") for path in (ROOT / top).rglob("*.py")
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    f"{page.stem}-{number}": text
    for page in PAGES
    for number, text in enumerate(
        re.findall(r"```loom\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL), 1
    )
}


def imports_of(path):
    package = ["caseloom", *path.relative_to(ROOT).parts[:-1]]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*package[: len(package) + 1 - node.level]] if node.level else []
            yield from (".".join(filter(None, [*base, node.module, each.name])) for each in node.names)


def test_imports_go_one_way():
    for path in SOURCES:
        place, names = path.relative_to(ROOT).as_posix(), list(imports_of(path))
        banned = ("pickle", *["caseloom.compiler"] * place.startswith("runtimes/"))
        banned += ("numpy", "polars", "numba", "sklearn", "pandas") * place.startswith("runtimes/models/")
        assert not [name for name in names if name.startswith(banned)], place
    loads = re.compile(r'^ *(import|from) pm4py\b|import_module\(f?"pm4py\b', re.MULTILINE)
    loading = [path.name for path in SOURCES if loads.search(path.read_text("utf-8"))]
    assert loading == ["classic_miners.py"]


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {".".join(["caseloom", *path.parent.relative_to(ROOT).parts]) for path in SOURCES}


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == reference_manual()


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), (page.name, link)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_in_the_manual_builds(name, tmp_path):
    folder = shutil.copytree(ROOT / "specs", tmp_path / "specs")
    (folder / "example.loom").write_text(EXAMPLES[name], encoding="utf-8")
    assert check(folder / "example.loom") == []
    assert formatted(EXAMPLES[name], name) == EXAMPLES[name]
    assert build(folder / "example.loom", tmp_path / "out").passed


def test_the_tutorial_runs_as_it_is_written(tmp_path):
    """In a `console` block, a line after `$ ` is run, and each other line is a part of what it prints."""
    shutil.copytree(ROOT / "specs", tmp_path / "specs")
    page, ran = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), 0
    for file, language, text in re.findall(r"(?:`(\S+)`[^`\n]*:\n\n)?```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "loom":
            (tmp_path / "specs" / file.removeprefix("specs/")).write_text(text, encoding="utf-8")
        elif language == "python":
            subprocess.run([sys.executable, "-c", text], cwd=tmp_path, check=True)
        for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            line = command.replace("caseloom ", f'"{sys.executable}" -m caseloom.compiler ', 1)
            done = subprocess.run(
                line, shell=True, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False
            )
            assert done.returncode == ("error[" in expected), done.stderr
            assert all(part in done.stdout + done.stderr for part in expected.splitlines()), (
                done.stdout + done.stderr
            )
            ran += 1
    assert ran >= 8


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "specs").glob("*.loom")))
def test_a_bundled_example_builds(name, tmp_path):
    assert build(ROOT / "specs" / name, tmp_path).passed


def test_the_examples_data_is_what_the_generators_make(tmp_path):
    for generator in (ROOT / "specs/generate").glob("*.py"):
        subprocess.run([sys.executable, generator, tmp_path], check=True)
    assert {name: unpacked(content) for name, content in files_of(tmp_path).items()} == {
        name: unpacked(content) for name, content in files_of(ROOT / "specs/data").items()
    }


def unpacked(content):
    return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
