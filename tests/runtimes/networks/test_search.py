"""The searches and their scores, against pgmpy and brute force."""

import itertools

import networkx as nx
import numpy as np
import polars as pl
import pytest
from pgmpy.structure_score import BIC, BDeu

from caseloom.runtimes.models.network_options import NetworkOptions
from caseloom.runtimes.networks import order_moves, read_network, structure
from caseloom.runtimes.networks.counting import make_counter, score_changes
from caseloom.runtimes.networks.graphs import settled
from caseloom.runtimes.networks.parameters import count_families
from caseloom.runtimes.networks.rules import make_rules
from caseloom.runtimes.networks.scores import named_score
from tests.runtimes.networks.support import distance, learn, matrix, random_network, sample, sample_codes
from tests.support import files_of

SEARCHES = ("orders", "hill_climb")
SCORES = ("mutual_information", "bdeu", "modified_aic")


def total(scorer, names, arcs):
    return sum(scorer.local_score(name, tuple(tail for tail, head in arcs if head == name)) for name in names)


def random_knowledge(names, random):
    """All of it agrees with one hidden order, which has nothing to do with the data."""
    order = random.permutation(names).tolist()
    forward = list(itertools.combinations(order, 2))
    picked = [forward[at] for at in random.permutation(len(forward))]
    return {
        "variables": names,
        "tiers": {"early": order[:2], "late": order[4:6]} if random.random() < 0.6 else {},
        "require": picked[:2],
        "before": picked[2:6],
        "forbid": picked[6:9] + [arc[::-1] for arc in picked[9:12]],
        "max_parents": int(random.integers(2, 4)),
    }


@pytest.mark.parametrize("seed", range(36))
def test_no_network_breaks_the_knowledge(seed):
    truth = random_network(seed, 8, most_parents=4)
    knowledge = random_knowledge(truth.names, np.random.default_rng(seed))
    frame = sample(truth, 1500, gaps=0.1 * (seed % 4 == 0))
    result = learn(frame, search=SEARCHES[seed % 2], score=SCORES[seed % 3], **knowledge)
    graph = nx.DiGraph(result.model.arcs)
    graph.add_nodes_from(truth.names)
    assert nx.is_directed_acyclic_graph(graph)
    assert all(graph.has_edge(*arc) for arc in knowledge["require"])
    assert not any(graph.has_edge(*arc) for arc in knowledge["forbid"])
    assert max(degree for _, degree in graph.in_degree) <= knowledge["max_parents"]
    tiered = itertools.product(*knowledge["tiers"].values()) if knowledge["tiers"] else ()
    assert not any(nx.has_path(graph, later, earlier) for earlier, later in [*knowledge["before"], *tiered])


def test_the_order_passes_through_a_column_that_is_left_out():
    frame = pl.DataFrame({"a": ["x", "y"] * 50, "same": ["s"] * 100, "b": ["x", "y"] * 50})
    for first, last in ("ab", "ba"):
        assert learn(frame, before=[(first, "same"), ("same", last)]).arcs == ((first, last, None, True),)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_pgmpys(seed, search):
    frame = sample(random_network(seed, 7), 800)
    names, data = frame.columns, frame.to_pandas()
    found = learn(frame, search=search)
    assert found.metrics.arcs > 2
    assert found.metrics.score == pytest.approx(
        total(BIC(data), names, found.model.arcs) - total(BIC(data), names, []) + empty_score(frame)
    )
    found = learn(frame, search=search, score="bdeu", prior=4)
    assert found.metrics.score == pytest.approx(
        total(BDeu(data, equivalent_sample_size=4), names, found.model.arcs)
    )


def empty_score(frame):
    return -np.log(frame.height) / 2 * sum(column.n_unique() - 1 for column in frame)


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(("rows", "most_states"), [(70, 3), (5000, 8)])
def test_each_way_of_counting_gives_the_same_gains(name, rows, most_states):
    network = random_network(3, 6, most_states=most_states)
    codes, sizes = sample_codes(network, rows), network.sizes
    score = named_score(name, rows, 6, 2)
    counter = make_counter(codes, np.array(sizes), make_rules(network.names, sizes, NetworkOptions()), score)

    def plain(is_parent):
        return score.of(count_families([np.flatnonzero(is_parent)], sizes, codes), [])

    for count in range(5):
        is_parent, gains = np.isin(np.arange(6), range(1, count + 1)), np.empty(6)
        score_changes(counter, 0, is_parent, gains, -np.inf)
        expected = [plain(is_parent ^ (np.arange(6) == other)) - plain(is_parent) for other in range(1, 6)]
        assert gains[1:] == pytest.approx(expected, abs=0.02, rel=1e-4)


def all_graphs(names):
    pairs = list(itertools.combinations(names, 2))
    for ways in itertools.product((0, 1, -1), repeat=len(pairs)):
        arcs = [pair[::way] for pair, way in zip(pairs, ways, strict=True) if way]
        if nx.is_directed_acyclic_graph(nx.DiGraph(arcs)):
            yield arcs


@pytest.mark.parametrize("seed", range(6))
def test_orders_finds_the_best_graph_and_hill_climbing_a_peak(seed):
    frame = sample(random_network(seed, 4), 600)
    names, scorer = frame.columns, BIC(frame.to_pandas())
    scores = {frozenset(arcs): total(scorer, names, arcs) for arcs in all_graphs(names)}
    assert scores[frozenset(learn(frame, refine=False).model.arcs)] == pytest.approx(max(scores.values()))
    peak = frozenset(learn(frame, search="hill_climb").model.arcs)
    steps = [arcs for arcs in scores if len({frozenset(arc) for arc in arcs ^ peak}) == 1]
    assert max(scores[arcs] for arcs in steps) <= scores[peak] + 1e-6


@pytest.mark.parametrize("seed", range(8))
def test_orders_never_scores_below_hill_climbing(seed):
    frame = sample(random_network(seed, 12), 400)
    assert learn(frame).metrics.score >= learn(frame, search="hill_climb").metrics.score


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("search", SEARCHES)
def test_copies_of_a_column_need_one_parent_each(search, score):
    frame = pl.DataFrame({f"v{number}": ["x", "y", "y"] * 15 for number in range(8)})
    assert learn(frame, search=search, score=score).metrics.arcs == 7


def test_a_full_memo_changes_nothing(monkeypatch):
    frame = sample(random_network(1, 10), 1000)
    roomy = learn(frame).model.arcs
    monkeypatch.setattr(order_moves, "_MAX_NODES", 32)
    assert learn(frame).model.arcs == roomy


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_search_that_begins_on_a_sample_finds_what_only_all_rows_show(gaps, monkeypatch):
    network = random_network(2, 8)
    frame = sample(network, 5000, gaps=gaps)
    whole = learn(frame)
    assert len(learn(frame.head(50)).arcs) < len(whole.arcs)
    monkeypatch.setattr(structure, "SAMPLE_ROWS", 50)
    begun, shuffled = (learn(each) for each in (frame, frame.sample(fraction=1, shuffle=True, seed=1)))
    assert begun.metrics.score == pytest.approx(whole.metrics.score, rel=1e-3)
    assert distance(begun.model.arcs, network) <= distance(whole.model.arcs, network)
    assert begun.model.arcs == shuffled.model.arcs
    assert ["search began on" in " ".join(each.notes) for each in (whole, begun)] == [False, True]


def colliders(arcs):
    graph = nx.DiGraph(arcs)
    return {(frozenset((a, c)), b) for a, b, c in nx.dag.v_structures(graph)}


@pytest.mark.parametrize("seed", range(40))
def test_an_arc_is_settled_if_all_equivalent_graphs_agree(seed):
    random, names = np.random.default_rng(seed), list("abcde")
    arcs = [
        arc for arc in itertools.combinations(random.permutation(names).tolist(), 2) if random.random() < 0.65
    ]
    known = [arc for arc in arcs if random.random() < 0.2]
    agreed = set(arcs)
    for ways in itertools.product((1, -1), repeat=len(arcs)):
        other = [arc[::way] for arc, way in zip(arcs, ways, strict=True)]
        is_possible = set(known) <= set(other) and nx.is_directed_acyclic_graph(nx.DiGraph(other))
        if is_possible and colliders(other) == colliders(arcs):
            agreed &= set(other)
    assert (settled(matrix(arcs, names), matrix(known, names)) == matrix(agreed, names)).all()


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("search", SEARCHES)
def test_shuffling_rows_and_columns_changes_nothing(search, gaps, tmp_path):
    frame = sample(random_network(5, 7), 200, gaps=gaps)
    frame = frame.with_columns(size=np.random.default_rng(0).normal(size=200))
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1).select(frame.columns[::-1])
    results = [learn(each, search=search, bootstrap=4) for each in (frame, shuffled)]
    for result, folder in zip(results, "ab", strict=True):
        result.save(tmp_path / folder)
    assert results[0].metrics == results[1].metrics
    assert files_of(tmp_path / "a") == files_of(tmp_path / "b")


def test_confidence_tells_a_sure_arc_from_one_that_chance_made():
    random = np.random.default_rng(0)
    cause = random.random(60) < 0.5
    frame = pl.DataFrame({"a": cause, "b": cause ^ (random.random(60) < 0.05)})
    weak = pl.Series("c", cause ^ (np.arange(60) % 3 == 0))
    confidence = {
        arc.tail + arc.head: arc.confidence for arc in learn(frame.with_columns(weak), bootstrap=50).arcs
    }
    sure = confidence.pop("ab", None) or confidence.pop("ba")
    assert sure == 1
    assert 0.1 < max(confidence.values()) < 0.9


def test_structure_is_learned_when_no_row_is_complete():
    truth = random_network(3, 6)
    frame = sample(truth, 6000)
    gapped = frame.with_columns(
        pl.when(pl.int_range(6000) % 6 != at).then(name).alias(name) for at, name in enumerate(frame.columns)
    )
    assert gapped.drop_nulls().is_empty()
    assert len(truth.arcs) > 3
    assert distance(learn(gapped).model.arcs, truth) == 0


def test_an_arc_is_found_that_filled_gaps_hide():
    random = np.random.default_rng(0)
    cause = random.random(2000) < 0.5
    frame = pl.DataFrame({"a": cause, "b": cause ^ (random.random(2000) < 0.41)})
    gapped = pl.DataFrame(each.scatter(np.flatnonzero(random.random(2000) < 0.5), None) for each in frame)
    assert learn(gapped.drop_nulls()).metrics.arcs == learn(gapped).metrics.arcs == 1


@pytest.mark.parametrize(("name", "most"), [("alarm", 6), ("insurance", 13)])
@pytest.mark.parametrize("is_fresh", [False, True])
def test_known_networks_are_recovered(shared, name, most, is_fresh):
    truth = read_network(shared / f"data/networks/{name}.bif.gz")
    rows = sample(truth, 20_000, seed=7) if is_fresh else shared / f"data/networks/{name}_sample.csv.gz"
    assert distance(learn(rows).model.arcs, truth) <= most
