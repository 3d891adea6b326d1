import json
import random

import polars as pl
import pytest

from caseloom.compiler.exporters.drawing.lowering import flow_graph
from caseloom.runtimes.errors import DataError, LimitError, ModelError
from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.expressions import Constant, call
from caseloom.runtimes.models.log_options import LogOptions
from caseloom.runtimes.models.process_options import ProcessOptions
from caseloom.runtimes.models.processes import ProcessModel
from caseloom.runtimes.models.trees import Block, block, net_of
from caseloom.runtimes.nets import discover_process
from caseloom.runtimes.nets.contexts import context_net, triples_of
from caseloom.runtimes.nets.directly_follows import directly_follows_net
from tests.planted import planted_log
from tests.runtimes.logs.support import whole_and_partitioned
from tests.runtimes.nets.support import (
    PLAIN,
    allowed_after,
    log_of,
    markings_after,
    play,
    random_tree,
    spoiled,
)
from tests.support import run_cli

MINERS = ["auto", "inductive", "split", "directly_follows", "heuristics", "alpha", "alpha_plus"]


def mined(log, miner="auto", **arguments):
    return discover_process(log, ProcessOptions.model_validate({"miner": {"kind": miner, **arguments}}))


def assert_same_traces(net, other):
    """Walks both nets in step, through every state that they can be in."""
    pending, seen = [()], set()
    while pending:
        trace = pending.pop()
        ours, theirs = (frozenset(markings_after(each, trace)) for each in (net, other))
        if (ours, theirs) not in seen:
            seen.add((ours, theirs))
            assert (net.final in ours) == (other.final in theirs), trace
            assert allowed_after(net, trace) == allowed_after(other, trace), trace
            pending += [(*trace, activity) for activity in allowed_after(net, trace)]


@pytest.mark.parametrize("miner", MINERS)
def test_each_miner_finds_a_textbook_process(miner):
    process = mined(log_of(["abcgdf", "acbgdf", "abcgef", "acbgef"] * 20), miner)
    assert process.metrics.sound and process.metrics.fitting_cases == 1
    if miner != "directly_follows":
        tree = block("sequence", "a", block("parallel", "b", "c"), "g", block("choice", "d", "e"), "f")
        assert_same_traces(process.model.net, net_of(tree))


@pytest.mark.parametrize("miner", MINERS)
@pytest.mark.parametrize("traces", [["a"], ["aaa"], ["a", "b"], ["ab", "ba", "abab", "bb"]], ids="-".join)
def test_each_miner_takes_a_tiny_log(miner, traces):
    process = mined(log_of(traces), miner)
    assert 0 <= process.metrics.fitness <= 1
    assert process.metrics.sound or any("not sound" in note for note in process.notes)


@pytest.mark.parametrize(
    ("traces", "tree"),
    [
        (["ac", "abc", "abbc"], block("sequence", "a", Block("loop", (None, "b")), "c")),
        (["abd", "abcbd", "abcbcbd"], block("sequence", "a", Block("loop", ("b", "c")), "d")),
        (["b", "ab", "aab"], block("sequence", Block("loop", (None, "a")), "b")),
    ],
)
def test_alpha_plus_finds_the_short_loops_that_alpha_cannot(traces, tree):
    assert_same_traces(mined(log_of(traces), "alpha_plus").model.net, net_of(tree))
    assert not mined(log_of(traces), "alpha").metrics.sound


def test_without_short_loops_alpha_plus_is_pm4pys_alpha():
    log = log_of(["abcdeg", "acbdeg", "abcdfhbcdeg", "acbdfhcbdeg", "aig"])
    assert_same_traces(*(mined(log, miner).model.net for miner in ("alpha", "alpha_plus")))


@pytest.mark.parametrize("miner", ["split", "heuristics", "alpha", "alpha_plus"])
def test_a_miner_that_may_be_unsound_takes_any_log(miner):
    dice = random.Random(0)
    for _ in range(40):
        traces = [dice.choices("abcde", k=dice.randint(1, 5)) for _ in range(dice.randint(1, 6))]
        process = mined(log_of(traces), miner)
        assert process.metrics.sound or any("not sound" in note for note in process.notes)


@pytest.mark.parametrize("miner", ["inductive", "directly_follows"])
def test_noise_leaves_rare_behaviour_out(miner):
    log = log_of(["abc"] * 97 + ["ac"] * 3)
    assert mined(log, miner, noise=0).metrics.fitting_cases == 1
    assert mined(log, miner, noise=0.05).metrics.fitting_cases == 0.97


@pytest.mark.parametrize("seed", range(120))
def test_auto_is_sound_and_can_be_drawn_whatever_the_log(seed):
    dice = random.Random(seed)
    tree = random_tree(dice, dice.sample([*"abcdefg", "a", None, None], dice.randint(2, 10)))
    if seed % 4 == 0:
        traces = [dice.choices("abcde", k=dice.randint(1, 7)) for _ in range(dice.randint(1, 30))]
    else:
        traces = [play(dice, tree)[:15] or ["a"] for _ in range(40)]
        traces = [spoiled(dice, each, "abcx") if dice.random() < seed % 3 / 5 else each for each in traces]
    log = log_of(traces)
    processes = [mined(log), mined(log, "inductive", noise=0), mined(log, "directly_follows", noise=0)]
    for process in [*processes, mined(log, "inductive", noise=dice.random())]:
        assert process.metrics.sound
        tasks = [node for node in flow_graph(process.model).nodes.values() if node.kind == "task"]
        assert {task.name for task in tasks} == set(process.model.net.activities)
    assert [process.metrics.fitting_cases for process in processes[1:]] == [1, 1]


@pytest.mark.parametrize("seed", range(30))
def test_a_net_with_contexts_is_sound_and_fits(seed):
    dice = random.Random(seed)
    traces = {"".join(dice.choices("\0\1\2\3", k=dice.randint(1, 6))): 1 for _ in range(8)}
    net = context_net(triples_of(traces), "abcd", dice.sample("\0\1\2\3", seed % 5))
    flow_graph(ProcessModel(net=net))
    assert all(net.final in markings_after(net, ["abcd"[ord(each)] for each in trace]) for trace in traces)
    if seed % 5 == 0:
        assert_same_traces(net, directly_follows_net(traces, "abcd"))


@pytest.mark.parametrize("seed", range(25))
def test_a_process_without_loops_is_found_again(seed):
    dice = random.Random(seed)
    while "loop" in repr(tree := random_tree(dice, list("abcdef"))):
        pass
    assert_same_traces(mined(log_of([play(dice, tree) for _ in range(400)])).model.net, net_of(tree))


@pytest.mark.parametrize("seed", range(3))
def test_the_planted_structure_is_found(seed):
    truth = block(
        "sequence",
        *("Register", block("parallel", "Scan", "Sign"), "File", block("choice", "Post", "Email")),
        *(block("choice", "Quick check", "Full check", None), "Assign"),
        block(
            "parallel", block("choice", "Ask for score", "Confirm score"), Block("loop", ("Review", "Rework"))
        ),
        "Close",
    )
    assert_same_traces(mined(read_log(planted_log(seed=seed))).model.net, net_of(truth))


@pytest.mark.parametrize("options", [PLAIN, LogOptions()], ids=["all", "training"])
def test_the_repair_structure_is_found(shared, options):
    repair = block("sequence", block("choice", "Repair (Simple)", "Repair (Complex)"), "Test Repair")
    work = block("parallel", "Inform User", block("loop", repair, "Restart Repair"))
    truth = block("sequence", "Register", "Analyze Defect", work, "Archive Repair")
    process = mined(read_log(shared / "data/logs/repair_sample2.xes.gz", options))
    assert_same_traces(process.model.net, net_of(truth))


def test_a_rare_skip_stays_in_a_log_without_noise():
    assert mined(log_of(["abc"] * 199 + ["ac"])).metrics.fitting_cases == 1


def test_an_activity_of_several_phases_is_repeated():
    traces = ["sxaxbxcxdxexfe"] * 30 + ["sxgxhxixjxke"] * 10 + ["sz"] * 60
    process = mined(log_of(traces))
    assert (process.metrics.fitting_cases, process.metrics.sound) == (1, True)
    assert sum(each.label == "x" for each in process.model.net.transitions) > 1


def test_overlapping_times_show_concurrency():
    log = log_of(["abcd"] * 20).events
    began = pl.col("time") - pl.duration(seconds=pl.when(activity="c").then(90).otherwise(10))
    net = mined(read_log(log.with_columns(start=began), PLAIN), "inductive").model.net
    assert_same_traces(net, net_of(block("sequence", "a", block("parallel", "b", "c"), "d")))


def test_an_open_case_is_not_mined_as_an_end():
    options = PLAIN.model_copy(update={"finished": call("ends_with", Constant(value="c"))})
    process = mined(log_of(["abc"] * 5 + ["ab"] * 20, options))
    assert_same_traces(process.model.net, net_of(block("sequence", *"abc")))
    assert process.metrics.fitting_cases == 1


def test_a_log_with_no_finished_case_is_refused():
    options = PLAIN.model_copy(update={"finished": call("==", Constant(value=1), 2)})
    with pytest.raises(DataError, match="is finished"):
        mined(log_of(["ab"], options))


def test_too_many_activities_are_refused():
    with pytest.raises(LimitError, match="2,001 activities"):
        mined(log_of([[f"a{number}"] for number in range(2001)]))
    with pytest.raises(ModelError, match="at most 100 activities"):
        mined(log_of([[f"a{number}"] for number in range(101)]), "alpha")


def test_partitions_give_the_same_process(tmp_path):
    frame = planted_log(400).with_columns(start=pl.col("time") - pl.duration(hours=2))
    whole, parted = map(mined, whole_and_partitioned(frame, tmp_path, LogOptions()))
    assert (whole.model, whole.metrics, whole.notes) == (parted.model, parted.metrics, parted.notes)


def test_every_miner_gives_the_same_bytes_and_no_banner(spec_file, tmp_path):
    planted_log(150).write_csv(tmp_path / "log.csv")
    blocks = "".join(f"process by_{miner} from cases {{ miner: {miner} }}\n" for miner in MINERS)
    spec = spec_file(f'log cases from "log.csv"\n{blocks}')
    models = []
    for seed in "12":
        done = run_cli("build", spec, "-o", tmp_path / seed, PYTHONHASHSEED=seed)
        assert done.returncode == 0 and "PM4Py" not in done.stdout + done.stderr
        models.append([(tmp_path / seed / f"by_{miner}/model.json").read_text() for miner in MINERS])
    assert models[0] == models[1]
    assert json.loads(models[0][0])["kind"] == "process"
