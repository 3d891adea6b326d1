"""The command line as people and CI systems use it."""

import json
import shutil
import subprocess
import sys

import jsonschema
import pytest
from lxml import etree

from caseloom.compiler import build, check
from caseloom.compiler.starter import write_starter
from tests.compiler.test_written_tables import CHAIN
from tests.engines.node import installed
from tests.planted import planted_log
from tests.support import ROOT, SHARED, run_cli

WRONG = 'log a from "a.csv" { case: x, case: y }\nprocess p from a { minr: "50%\\n" }\n'
FAILING = f"{CHAIN}\nexpect level.rules == 1\nexpect steps.rules > 5"


def test_exit_statuses(spec_file, tmp_path):
    assert run_cli("check", spec_file(CHAIN)).returncode == 0
    assert run_cli("check", spec_file(WRONG)).returncode == 1
    assert run_cli("check", "--set", "x", spec_file(CHAIN)).returncode == 2
    unused = spec_file(f"param x = 1\n{CHAIN}")
    assert [run_cli("check", unused, *flag).returncode for flag in ((), ["--strict"])] == [0, 1]
    assert run_cli("build", spec_file(FAILING), cwd=tmp_path).returncode == 1
    assert json.loads((tmp_path / "build/spec/manifest.json").read_text())["status"] == "failed"


def test_check_compile_and_fmt_load_no_numeric_library(spec_file, tmp_path):
    specs = [str(path) for path in (*(ROOT / "specs").glob("*.loom"), spec_file(CHAIN))]
    script = (
        "import sys, caseloom.compiler.cli, caseloom.compiler.editor.server\n"
        "from caseloom.compiler import compile_spec\n"
        f"for spec in {specs}: compile_spec(spec, {str(tmp_path / 'out')!r})\n"
        "print(*{'numpy', 'polars', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )
    assert "level" in json.loads((tmp_path / "out/ir.json").read_text())["blocks"]


def test_json_and_github_formats(spec_file, tmp_path):
    spec_file(WRONG, "a,b.loom")
    found = json.loads(run_cli("check", "a,b.loom", "--format", "json", cwd=tmp_path).stdout)
    assert [(each["code"], each["line"]) for each in found["diagnostics"]] == [("E0202", 1), ("E0206", 2)]
    lines = run_cli("build", "a,b.loom", "--format", "github", cwd=tmp_path).stdout.splitlines()
    assert lines[1] == (
        "::error file=a%2Cb.loom,line=2,endLine=2,col=20,endColumn=24,title=E0206"
        "::`process` has no option `minr` (did you mean `miner`?)"
    )
    built = json.loads(run_cli("build", spec_file(FAILING), "--format", "json", cwd=tmp_path).stdout)
    assert (built["passed"], built["metrics"]["level"]["rules"]) == (False, 1)


@pytest.mark.parametrize(
    ("command", "text", "results"), [("check", WRONG, 2), ("check", CHAIN, 0), ("build", FAILING, 1)]
)
def test_sarif_passes_its_schema(command, text, results, spec_file, tmp_path):
    schema = json.loads(
        (installed() / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json").read_bytes()
    )
    sarif = json.loads(
        run_cli(command, spec_file(text, "my spec.loom"), "--format", "sarif", cwd=tmp_path).stdout
    )
    jsonschema.validate(sarif, schema)
    places = [each["locations"][0]["physicalLocation"] for each in sarif["runs"][0]["results"]]
    assert [each["artifactLocation"]["uri"] for each in places] == ["my%20spec.loom"] * results


def test_junit_has_a_test_for_each_expect_or_error(spec_file, tmp_path):
    def outcomes(text):
        run_cli("build", spec_file(text), "--junit", "results/junit.xml", cwd=tmp_path)
        return [
            [each.tag for each in case]
            for case in etree.parse(tmp_path / "results/junit.xml").iter("testcase")
        ]

    assert outcomes(FAILING) == [[], ["failure"]]
    assert outcomes(WRONG) == [["error"], ["error"]]


def test_check_with_data_holds_names_against_the_files(spec_file, tmp_path):
    planted_log().head(300).write_csv(tmp_path / "orders.csv")
    spec = spec_file("""
        log orders from "orders.csv"
        process flow { task "Registre" { sets: { amount: number, urgent: boolean } } }
        decisions routing from flow { log: orders, ignore: [amout] }""")
    assert check(spec) == []
    found = [(each.code.number, each.sentence) for each in check(spec, data=True)]
    assert ("E0214", "`orders` has no column `amout` (did you mean `amount`?)") in found
    unshared = " ".join(sentence for code, sentence in found if code == "W0104")
    assert all(words in unshared for words in ("did you mean `Register`?", "no task for", "`urgent`"))


# The large logs go through `init` in benchmarks/commands.py.
SMALL_LOGS = sorted(path.name for path in SHARED.glob("data/logs/*") if path.stat().st_size < 100_000)


@pytest.mark.parametrize("name", SMALL_LOGS or ["running_example.xes"])
def test_init_then_build_on_a_public_log(name, shared, tmp_path):
    spec = write_starter(str(shared / "data/logs" / name), tmp_path / "starter.loom")
    assert build(spec, tmp_path / "out").passed


def test_init_names_the_spec_and_every_commented_line_works(tmp_path):
    planted_log().head(1500).write_csv(tmp_path / "Sales 2024.csv")
    assert run_cli("init", "Sales 2024.csv", cwd=tmp_path).returncode == 0
    spec = tmp_path / "Sales 2024.loom"
    text = spec.read_text()
    assert run_cli("init", "Sales 2024.csv", cwd=tmp_path).returncode == 1
    assert spec.read_text() == text
    for word in ("holdout", "max_rules", "ignore", "predictor", "patterns", "expect"):
        assert f"# {word}" in text
        text = text.replace(f"# {word}", word)
    spec.write_text(text)
    assert check(spec, data=True) == []


def test_init_on_a_table(tmp_path):
    data = shutil.copy(ROOT / "specs/data/beacons.csv", tmp_path)
    assert (
        build(write_starter(data, tmp_path / "specs/b.loom"), tmp_path / "out").metrics["causes"]["arcs"] > 0
    )


def test_apply_writes_csv_and_refuses_what_makes_no_sense(build_spec, tmp_path):
    out = build_spec(CHAIN).out
    (tmp_path / "rows.csv").write_text("amount\n3\n30\n")
    assert run_cli("apply", out / "level", tmp_path / "rows.csv").stdout.split()[1:] == [
        "3,low,1",
        "30,high,3",
    ]
    assert run_cli("apply", out / "level", tmp_path / "r*.csv", "-o", tmp_path / "rows.csv").returncode == 2
    assert (
        "is for a predictor"
        in run_cli("apply", out / "level", tmp_path / "rows.csv", "--as-of", "2024-01-01").stderr
    )
    assert "holds no built model" in run_cli("apply", out, tmp_path / "rows.csv").stderr
