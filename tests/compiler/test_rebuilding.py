"""A rebuild runs only what changed, and writes what a fresh build would."""

import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from caseloom.compiler import build
from caseloom.compiler.blocks import KINDS, forms_of
from caseloom.compiler.diagnostics import SpecError
from tests.planted import planted_log
from tests.support import files_of, run_cli

SPEC = """
log orders from "orders.csv"
process flow from orders
decisions routing from flow { max_rules: 8 }
expect flow.sound
export routing to dmn
"""


@pytest.fixture(autouse=True)
def orders(tmp_path, monkeypatch):
    monkeypatch.setenv("CASELOOM_CACHE", str(tmp_path / "cache"))
    planted_log().head(4000).write_csv(tmp_path / "orders.csv")
    return tmp_path / "orders.csv"


def reasons(built):
    return {name: run.reason for name, run in built.runs.items() if run.reason}


def forbid(monkeypatch, *functions):
    for function in functions:
        monkeypatch.setattr(
            f"caseloom.runtimes.{function}", lambda *_, name=function, **__: pytest.fail(f"{name} ran")
        )


def test_a_comment_changes_nothing(build_spec, monkeypatch):
    first = files_of(build_spec(SPEC).out)
    forbid(monkeypatch, "logs.read_log", "nets.discover_process", "decisions.mine_decisions")
    again = build_spec(f"# moved down\n{SPEC}")
    assert reasons(again) == {}
    assert {name for name, content in files_of(again.out).items() if content != first[name]} == {
        "manifest.json"
    }
    assert again.results["flow"].metrics.sound


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("max_rules: 8", "max_rules: 2", {"routing": "`max_rules` changed"}),
        ("to dmn", "to spiff, svg", {}),
        ("flow.sound", "flow.fitness > 2", {}),
        ("expect", "audit a from orders { against: routing }\nexpect", {"a": "first build"}),
    ],
)
def test_an_edit_runs_only_what_it_bears_on(old, new, expected, build_spec, monkeypatch):
    fresh = files_of(build_spec(SPEC.replace(old, new), "fresh").out)
    build_spec(SPEC)
    forbid(
        monkeypatch,
        "logs.read_log",
        "nets.discover_process",
        *["decisions.mine_decisions"] * ("routing" not in expected),
    )
    built = build_spec(SPEC.replace(old, new))
    assert reasons(built) == expected
    assert files_of(built.out) == fresh


def test_a_change_of_data_is_noticed_whatever_its_size_and_time(build_spec, orders):
    build_spec(SPEC)
    status = orders.stat()
    orders.write_text(orders.read_text().replace("Scan", "Skim"))
    os.utime(orders, ns=(status.st_atime_ns, status.st_mtime_ns))
    built = build_spec(SPEC)
    assert reasons(built) == {
        "orders": f"`{orders.as_posix()}` changed",
        "flow": "`orders` changed",
        "routing": "`flow`, `orders` changed",
    }
    assert "Skim" in built.results["flow"].model.net.activities


def test_a_new_file_under_a_star_is_noticed(build_spec, orders):
    spec = 'log orders from "orders*.csv"'
    before = build_spec(spec).metrics["orders"]["events"]
    orders.with_name("orders2.csv").write_text(
        "\n".join(orders.read_text().split("\n")[:2]).replace("\n", "\nnew")
    )
    assert build_spec(spec).metrics["orders"]["events"] == before + 1


def test_fresh_runs_everything_and_only_keeps_the_rest(build_spec):
    whole = files_of(build_spec(SPEC).out)
    assert list(reasons(build_spec(SPEC, fresh=True))) == ["orders", "flow", "routing"]
    assert files_of(build_spec(SPEC, only="flow").out)["routing/rules.csv"] == whole["routing/rules.csv"]
    assert files_of(build_spec(SPEC).out) == whole


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_cache_or_output_is_made_again(seed, build_spec, tmp_path):
    dice, edited = random.Random(seed), SPEC.replace("to dmn", "to dmn, camunda7")
    expected = files_of(build_spec(edited, "fresh").out)
    build_spec(SPEC)
    for path in sorted([*(tmp_path / "cache").rglob("*.*"), *(tmp_path / "out").rglob("*.*")]):
        if path.is_file() and dice.random() < 0.4:
            content = path.read_bytes()
            path.write_bytes(
                dice.choice([b"", content[: len(content) // 2], content.replace(b"1", b"2"), b"[1, 2]"])
            )
    assert files_of(build_spec(edited).out) == expected


def test_the_cache_is_private_and_goes_with_its_output(build_spec, tmp_path):
    shutil.rmtree(build_spec(SPEC).out)
    build_spec('log orders from "orders.csv"', "other")
    (kept,) = (tmp_path / "cache").iterdir()
    assert kept.stat().st_mode & 0o077 == 0


def test_a_build_needs_no_cache_folder(build_spec, monkeypatch, orders):
    monkeypatch.setenv("CASELOOM_CACHE", str(orders / "below a file"))
    assert build_spec(SPEC).passed


def test_the_pipeline_script_and_any_hash_seed_give_the_same_bytes(spec_file, tmp_path):
    spec = spec_file(
        SPEC.replace("to dmn", "to camunda7, camunda8, flowable, spiff, dmn, bpmn, pnml, prom, svg, loom")
    )
    for seed in "12":
        assert run_cli("build", spec, "-o", tmp_path / seed, PYTHONHASHSEED=seed).returncode == 0
    built = files_of(tmp_path / "1")
    assert built == files_of(tmp_path / "2")
    subprocess.run([sys.executable, tmp_path / "1/pipeline.py", tmp_path / "script"], check=True)
    own = ("manifest.json", "pipeline.py", "report.html")
    assert files_of(tmp_path / "script") == {
        name: content for name, content in built.items() if name not in own
    }


def test_the_pipeline_script_can_import_every_function_by_its_own_name():
    forms = [form for kind in KINDS for form in forms_of(kind).values()]
    paths = {form.function for form in forms}
    paths |= {f"{form.options.__module__}:{form.options.__name__}" for form in forms}
    targets = [target for form in forms for target in form.targets.values()]
    paths |= {path for target in targets for path in (target.function, target.beside) if path}
    names = Counter(path.partition(":")[2] for path in paths)
    assert [name for name, count in names.items() if count > 1] == []


def test_a_build_does_not_overwrite_what_it_reads(build_spec, spec_file, tmp_path):
    build_spec('log orders from "orders.csv"\nexport orders to csv')
    before = files_of(tmp_path / "out")
    with pytest.raises(SpecError, match="which it reads"):
        build(spec_file('log orders from "out/orders/csv/log.csv"\nexport orders to csv'), tmp_path / "out")
    assert files_of(tmp_path / "out") == before
    build(spec_file('log again from "out/orders/csv/log.csv"'), tmp_path / "out")
    assert Path(tmp_path, "out/orders/csv/log.csv").is_file()
