"""Written processes run as they read, survive each way of exporting them, and are verified."""

import random

import pytest

from caseloom.compiler import build, check
from caseloom.compiler.checks import check_spec
from tests.builds import mined
from tests.engines.playing import scripts_of
from tests.random_processes import assert_runs_like, random_steps, spelled


def model_of(path, name):
    checked = check_spec(path)
    assert not checked.has_errors, "\n".join(map(str, checked.diagnostics))
    return checked.spec.blocks[name].model


@pytest.mark.parametrize("seed", range(40))
def test_write_export_import_keeps_the_behaviour(seed, spec_file, tmp_path):
    dice = random.Random(seed)
    steps = [("task", "Begin", None), *random_steps(dice)]
    spec = spec_file(f"process p {{\n{spelled(steps)}\n}}\nexport p to loom, bpmn, pnml, prom")
    assert_runs_like(build(spec, tmp_path / "out").results["p"].model, steps, dice)
    assert_runs_like(model_of(tmp_path / "out/p/loom/model.loom", "p"), steps, dice)
    for file in ("bpmn/process.bpmn", "pnml/net.pnml", "prom/net.pnml"):
        assert_runs_like(
            model_of(spec_file(f'process q from "out/p/{file}"', "again.loom"), "q"), steps, dice
        )


def test_a_mined_process_printed_as_a_spec_takes_the_same_routes(spec_file, tmp_path):
    from caseloom.compiler.exporters.spec_text import write_loom
    from caseloom.runtimes.models.bookkeeping import Bookkeeping
    from caseloom.runtimes.models.running import RunningCase

    built = mined("planted")
    write_loom(built.results["routing"], "routing", tmp_path)
    books = Bookkeeping(model_of(tmp_path / "model.loom", "routing"))
    scripts = scripts_of(built.out / "routing")[:200]
    for script in scripts:
        case = RunningCase(books)
        case.start(script["start"]["variables"])
        for step in script["steps"]:
            case.complete(next(task for task in case.tasks if task.label == step["name"]), step["variables"])
            assert len(case.tasks) == len(step["open"]) and not case.questions
    assert any(script["ends"] for script in scripts)


def test_a_tangled_flow_is_refused_as_a_spec(build_spec, tmp_path):
    traces = ["ACE", "ADE", "BDE", "BFE"] * 3
    rows = [f"{case},{activity}" for case, trace in enumerate(traces) for activity in trace]
    (tmp_path / "log.csv").write_text("\n".join(["case,activity", *rows]))
    with pytest.raises(Exception, match="does not nest"):
        build_spec("""
            log l from "log.csv" { time: none, holdout: none }
            process p from l { miner: directly_follows }
            export p to loom""")


SET = 'task "Set" { sets: { a: number, b: boolean } }'


@pytest.mark.parametrize(
    ("steps", "code", "words"),
    [
        (f"{SET}\nchoose {{ when a < 1 {{ }} when a > 1 {{ }} }}", "E0501", "{ a: 1 }"),
        (f"{SET}\nchoose {{ when a <= 1 {{ }} when a >= 1 {{ }} }}", "E0502", "{ a: 1 }"),
        (
            f'{SET}\nchoose {{ when a > 5 {{ task "X"\n'
            'choose { when a < 3 { task "Y" } otherwise { } } } otherwise { } }',
            "E0503",
            "`Y` is never taken, after `Set`, `X`",
        ),
        (
            f'choose {{ branch {{ {SET} }} branch {{ task "Skip" }} }}\n'
            "choose { when b { } otherwise { } }",
            "E0504",
            "`b` is read before any task sets it, after `Skip`",
        ),
        (
            f'parallel {{ branch {{ {SET} }} branch {{ task "X"\n'
            "choose { when b { } otherwise { } } } }",
            "E0504",
            "after `X`",
        ),
        (f'{SET}\nloop {{ task "Try" }} again when not b {{ }}', "E0507", "{ b: false } never leaves"),
        (f"loop {{ {SET} }} again when a > 0 or a <= 0 {{ }}", "E0507", "never leaves"),
    ],
)
def test_each_finding_has_a_witness(steps, code, words, spec_file):
    (found,) = check(spec_file(f"process p {{\n{steps}\n}}\nexport p to bpmn"))
    assert found.code.number == code
    assert words in found.message


@pytest.mark.parametrize(
    "steps",
    [
        f"choose {{ branch {{ {SET} }} branch {{ }} }}\n"
        'choose { when b is null { task "Ask" } otherwise { } }',
        'loop { task "Try" } again when count("Try") < 3 { }',
        'loop { task "Try" } again when count("Try") <= 2 { } done when count("Try") >= 3',
        f'{SET}\nparallel {{ branch {{ task "Fix" {{ sets: {{ b: boolean }} }} }} branch {{ task "X" }} }}\n'
        'loop { task "Try" } again when b { task "Fix" { sets: { b: boolean } } }',
        f"{SET}\nchoose {{ when a > 1 {{ }} branch {{ }} otherwise ask }}",
    ],
)
def test_sound_processes_have_no_finding(steps, spec_file):
    assert check(spec_file(f"process p {{\n{steps}\n}}\nexport p to bpmn")) == []


def test_many_parallel_branches_are_verified_in_full(spec_file):
    branch = 'branch {{ task "A{0}" {{ sets: {{ v{0}: boolean }} }}\n'
    branch += 'choose {{ when v{0} {{ task "B{0}" }} otherwise {{ }} }} }}'
    branches = "\n".join(branch.format(number) for number in range(30))
    assert check(spec_file(f"process p {{ parallel {{\n{branches}\n}} }}\nexport p to bpmn")) == []
