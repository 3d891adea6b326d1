from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from caseloom.runtimes import extras
from caseloom.runtimes.decisions import mine_decisions
from caseloom.runtimes.decisions.binning import bin_column
from caseloom.runtimes.decisions.graph_inputs import graphs_of, recent_events
from caseloom.runtimes.decisions.graph_network import graph_predictions
from caseloom.runtimes.errors import ModelError
from caseloom.runtimes.logs import read_log
from caseloom.runtimes.logs.states import States
from caseloom.runtimes.models.log_options import LogOptions
from caseloom.runtimes.models.process_options import DecisionOptions
from caseloom.runtimes.nets import discover_process
from tests.planted import planted_log

torch = pytest.importorskip("torch")


def states_of(traces, positions=None):
    events = [(str(case), activity) for case, trace in enumerate(traces) for activity in trace]
    log = read_log(
        pl.DataFrame(events, ["case", "activity"], orient="row"), LogOptions(time=None, holdout=None)
    )
    positions = [len(trace) for trace in traces] if positions is None else positions
    return States(log, np.arange(len(traces)), np.array(positions))


def predictions(features, classes, learned, scored, columns):
    recent = (recent_events(each, learned.log.activities) for each in (learned, scored))
    return graph_predictions(features, classes, learned.case, *recent, columns)


def shuffled(count, seed):
    random = np.random.default_rng(seed)
    return ["".join(random.permutation(list("abcd"))) + "z" for _ in range(count)]


def a_before_b(traces):
    return np.array([trace.index("a") < trace.index("b") for trace in traces], np.int64)


def test_learns_an_order_that_no_count_shows():
    learned, scored = shuffled(400, 0), shuffled(100, 1)
    predicted = predictions([], a_before_b(learned), states_of(learned), states_of(scored), {})
    assert (predicted == a_before_b(scored)).all()


def test_learns_from_variables_before_any_event():
    random = np.random.default_rng(0)
    amount, kind = random.uniform(0, 100, 700).round(), random.choice(["new", "old", None], 700).tolist()
    classes = np.where(amount > 60, 3, np.array(kind) == "new")
    amounts, kinds = pl.Series("amount", amount), pl.Series("kind", kind)
    features = [bin_column(amounts[:600], "number"), bin_column(kinds[:600], "text")]
    learned, scored = states_of(["a"] * 600, [0] * 600), states_of(["a"] * 100, [0] * 100)
    columns = {"amount": amounts[600:], "kind": kinds[600:]}
    predicted = predictions(features, classes[:600], learned, scored, columns)
    assert (predicted == classes[600:]).mean() >= 0.97


def test_later_events_and_the_callers_seed_change_nothing():
    traces = shuffled(60, 0)
    learned, classes = states_of(traces), a_before_b(traces)
    first = predictions([], classes, learned, states_of(traces, [3] * 60), {})
    torch.manual_seed(1)
    state = torch.get_rng_state()
    second = predictions([], classes, learned, states_of([each[:3] + "0x" for each in traces], [3] * 60), {})
    assert set(first) == {0, 1}
    assert (first == second).all()
    assert torch.equal(state, torch.get_rng_state())


def test_new_activities_and_long_cases_get_a_branch_that_was_seen():
    scored = states_of(["x", "ab" * 50, "a"])
    predicted = predictions([], np.array([1, 4]), states_of(["a", "b"]), scored, {})
    assert set(predicted) <= {1, 4}
    assert predicted[2] == 1


def test_one_branch_needs_no_network():
    assert predictions([], np.array([2, 2]), states_of(["a", "b"]), states_of(["c"]), {}).tolist() == [2]


def test_graphs_hold_each_activity_once_with_its_direct_successors():
    random = np.random.default_rng(0)
    traces = [random.integers(3, 8, size).tolist() for size in random.integers(1, 12, 50)]
    windows = np.array([[*trace[::-1], *[0] * (12 - len(trace))] for trace in traces])
    for trace, nodes, facts, arcs in zip(traces, *graphs_of(windows), strict=True):
        counts, follows = np.expm1(facts[:, 0]).round(), np.expm1(arcs).round()
        assert nodes[0] == trace[-1]
        assert {node: count for node, count in zip(nodes, counts, strict=True) if node} == Counter(trace)
        assert {(nodes[a], nodes[b]): follows[a, b] for a, b in np.argwhere(follows)} == Counter(
            pairwise(trace)
        )


def test_compare_scores_both_rivals_in_each_table():
    log = read_log(planted_log(400))
    options = DecisionOptions(compare=("gnn", "forest"), tables="per_predecessor")
    metrics = mine_decisions(discover_process(log), options, log=log).metrics
    assert min(metrics.gnn_accuracy, metrics.forest_accuracy) > 0.95 > 0.7 > metrics.baseline


def test_without_torch_the_error_names_the_extra(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    log = read_log(planted_log(50))
    with pytest.raises(ModelError, match=r"gnn.*neural"):
        mine_decisions(discover_process(log), DecisionOptions(compare=("gnn",)), log=log)
