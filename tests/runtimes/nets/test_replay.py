import random

import pytest

from caseloom.runtimes.errors import LimitError
from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.expressions import Constant, call
from caseloom.runtimes.models.trees import Block, net_of
from caseloom.runtimes.nets import discover_process, replay_log
from caseloom.runtimes.nets.quality import PrefixTree
from caseloom.runtimes.nets.replay import Replayer, Tokens
from tests.runtimes.nets.support import (
    PLAIN,
    allowed_after,
    log_of,
    markings_after,
    net_from,
    plain_precision,
    play,
    pm4py_log,
    random_tree,
    spoiled,
    to_pm4py,
)

LINE = net_from(("a", "i", "p"), ("b", "p", "q"), ("c", "q", "o"))


def random_case(seed, leaves):
    dice = random.Random(seed)
    tree = random_tree(dice, dice.sample(leaves, len(leaves)))
    traces = [trace for _ in range(12) if (trace := play(dice, tree)[:12])] or [["a"]]
    return net_of(tree), traces + [spoiled(dice, trace, "abcdex") for trace in traces]


@pytest.mark.parametrize("seed", range(80))
def test_replay_agrees_with_trying_every_run(seed):
    net, traces = random_case(seed, [*"aabcde", None, None, None])
    variants = log_of(traces).variants
    replayer = Replayer(net, variants.activities)
    for trace, run in zip(variants.traces, replayer.replay(variants).runs, strict=True):
        names = variants.spelled(trace)
        fewest = markings_after(net, names).get(net.final)
        assert (not run.deviations) == (run.tokens.fitness == 1) == (fewest is not None)
        if fewest is None:
            before = names[: run.deviations[0] - 1]
            assert markings_after(net, before)
            assert before == names or names[len(before)] not in allowed_after(net, before)
            assert set(replayer.expected(trace, True)[0]) - {None} == allowed_after(net, before)
            continue
        marking, steps = net.initial, [net.transitions[each] for each in run.steps]
        for step in steps:
            marking = step.fire(marking)
        assert marking == net.final
        assert [step.label for step in steps if step.label] == names
        assert len(steps) - len(names) == fewest


@pytest.mark.parametrize("seed", range(40))
def test_precision_agrees_with_its_definition(seed):
    net, traces = random_case(seed, [*"aabcde", None, None])
    traces = traces[:: 1 + seed % 9]
    quality = PrefixTree(log_of(traces).variants).quality_of(net)
    assert quality.precision == pytest.approx(plain_precision(net, traces))
    fitting = sum(net.final in markings_after(net, trace) for trace in traces)
    assert quality.fitting_cases == pytest.approx(fitting / len(traces))


def test_precision_counts_steps_that_the_log_never_has():
    net = net_from(("a", "i", "o"), ("b", "i", "o"))
    assert PrefixTree(log_of(["a"]).variants).quality_of(net).precision == 0.5


@pytest.mark.parametrize(
    ("trace", "tokens", "deviations"),
    [
        ("abc", Tokens(4, 4, 0, 0), []),
        ("ac", Tokens(3, 3, 1, 1), [2]),
        ("ab", Tokens(3, 3, 1, 1), [3]),
        ("axbc", Tokens(5, 5, 1, 1), [2]),
        ("abbc", Tokens(5, 5, 1, 1), [3]),
        ("acb", Tokens(4, 4, 1, 1), [2]),
    ],
)
def test_tokens_are_counted_as_by_hand(trace, tokens, deviations):
    (run,) = replay_log(LINE, log_of([trace]).variants).runs
    assert (run.tokens, run.deviations) == (tokens, deviations)


def test_an_open_case_need_not_end():
    log = log_of(["ab", "ac"], PLAIN.model_copy(update={"finished": call("==", Constant(value=1), 2)}))
    assert [run.deviations for run in replay_log(LINE, log.variants).runs] == [[], [2]]


def test_an_unknown_activity_does_not_mislead_the_rest_of_the_run():
    net = net_from(("a", "i", "p"), ("b", "p", "q"), ("b", "p", "r"), ("c", "q", "o"), ("d", "r", "o"))
    assert [run.deviations for run in replay_log(net, log_of(["axbc", "axbd"]).variants).runs] == [[2], [2]]


def test_forty_optional_parallel_steps_replay():
    names = [f"a{number}" for number in range(40)]
    net = net_of(Block("parallel", tuple(Block("choice", (name, None)) for name in names)))
    assert replay_log(net, log_of([names[::-3], names[:1]]).variants).fitting_cases == 2


def test_a_net_that_makes_tokens_silently_is_refused(monkeypatch):
    monkeypatch.setattr("caseloom.runtimes.nets.moves.Moves.__init__.__defaults__", (2000,))
    net = net_from((None, "i", "ip"), ("a", "p", "o"))
    with pytest.raises(LimitError, match="markings"):
        replay_log(net, log_of(["a"]).variants)


@pytest.mark.parametrize("seed", range(25))
def test_tokens_agree_with_pm4py_where_there_is_no_silent_step(seed):
    import pm4py

    dice = random.Random(seed)
    net = net_from(
        *[("a", "i", "pq"), ("b", "p", "r"), ("c", "p", "r"), ("d", "q", "s")],
        *[("e", "rs", "t"), ("f", "t", "pq"), ("g", "t", "o")],
    )
    traces = [spoiled(dice, dice.choice(["abdeg", "adceg", "acdefdbeg"]), "abcdefg") for _ in range(8)]
    variants = log_of(traces).variants
    theirs = pm4py.conformance_diagnostics_token_based_replay(
        pm4py_log(map(variants.spelled, variants.traces)),
        *to_pm4py(net),
        opt_parameters={"show_progress_bar": False},
    )
    counted = [Tokens(*(each[f"{name}_tokens"] for name in Tokens._fields)) for each in theirs]
    assert [run.tokens for run in replay_log(net, variants).runs] == counted


@pytest.mark.parametrize("name", ["repair_sample2", "receipt"])
def test_real_logs_score_as_in_pm4py(shared, name):
    import pm4py

    log = read_log(shared / f"data/logs/{name}.xes.gz", PLAIN)
    process, variants = discover_process(log), log.variants
    traces = pm4py_log(variants.spelled(variants.traces[each]) for each in variants.of_case)
    net = to_pm4py(process.model.net)
    theirs = pm4py.fitness_token_based_replay(traces, *net)
    assert process.metrics.fitness == pytest.approx(theirs["log_fitness"], abs=0.02)
    if name == "repair_sample2":
        assert process.metrics.fitting_cases == pytest.approx(theirs["perc_fit_traces"] / 100)
        assert process.metrics.precision == pytest.approx(
            pm4py.precision_token_based_replay(traces, *net), abs=0.01
        )
