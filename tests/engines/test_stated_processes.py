"""Written and imported processes run in the engines as mined ones do."""

import pytest

from caseloom.compiler import build
from tests.engines.node import lint_findings, run_script
from tests.engines.playing import ENGINES, play
from tests.support import ROOT


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The bundled process, and the same process imported from its own BPMN."""
    folder = tmp_path_factory.mktemp("stated")
    build(ROOT / "specs/loan.loom", folder / "written", only="loan")
    text = f'process loan from "written/loan/bpmn/process.bpmn"\nexport loan to {", ".join(ENGINES)}'
    (folder / "imported.loom").write_text(text)
    build(folder / "imported.loom", folder / "imported")
    return folder


@pytest.mark.parametrize("target", ENGINES)
@pytest.mark.parametrize("origin", ["written", "imported"])
def test_the_bundled_process(origin, target, example, engines):
    assert play(engines(target), example / origin / "loan", target, most=60) == 60


@pytest.mark.parametrize("target", ENGINES)
def test_the_shared_loan_process(target, shared, engines, tmp_path):
    built = build(shared / "specs/loan.loom", tmp_path, only="loan")
    assert play(engines(target), built.out / "loan", target, most=100) == 100


def test_the_modelling_tools_take_them(example):
    paths = sorted(example.rglob("*.bpmn"))
    assert lint_findings(paths) == []
    opened = run_script("open.mjs", *paths, *example.rglob("*.dmn"), browser=True)
    assert {file: each["warnings"] for file, each in opened.items() if each["warnings"]} == {}
