"""Tables, gaps, queries and typical cases, against enumeration."""

import itertools

import numpy as np
import pytest

from caseloom.runtimes.errors import DataError, LimitError, ModelError
from caseloom.runtimes.models.networks import Variable
from caseloom.runtimes.networks import BayesianNetwork, typical
from caseloom.runtimes.networks.gaps import GapInference
from caseloom.runtimes.networks.parameters import count_families, em_steps, fit_tables
from tests.runtimes.networks.support import joint, learn, random_network, sample, sample_codes


def restricted(probabilities, row):
    kept = np.zeros_like(probabilities)
    index = tuple(slice(None) if state < 0 else state for state in row)
    kept[index] = probabilities[index]
    return kept


@pytest.mark.parametrize("seed", range(12))
def test_gaps_are_inferred_as_by_enumeration(seed):
    network = random_network(seed, 7, most_parents=4)
    rows, weights = sample_codes(network, 30, gaps=(seed + 1) / 12).T, np.arange(1.0, 31)
    inferred = GapInference(network.parents, network.sizes, rows).infer(network.tables, weights)
    everything, expected = joint(network), np.zeros(network.sizes)
    for number, row in enumerate(rows):
        kept = restricted(everything, row)
        assert inferred.likelihoods[number] == pytest.approx(np.log(kept.sum()))
        assert inferred.best[number].tolist() == [np.einsum(kept, range(7), [at]).argmax() for at in range(7)]
        expected += weights[number] * kept / kept.sum()
    for child, parents in enumerate(network.parents):
        assert inferred.counts[child] == pytest.approx(np.einsum(expected, range(7), [*parents, child]))


def test_completions_are_drawn_from_the_posterior():
    network, row = random_network(4, 5, most_parents=4), np.array([[-1, 1, -1, -1, -1]], np.int16)
    inference = GapInference(network.parents, network.sizes, row)
    draws = inference.infer(network.tables, copies=40_000, random=np.random.default_rng(0)).draws
    seen, kept = np.zeros(network.sizes), restricted(joint(network), row[0])
    np.add.at(seen, tuple(draws.T), 1 / len(draws))
    assert seen == pytest.approx(kept / kept.sum(), abs=0.01)


def test_a_row_of_very_many_unlikely_values_keeps_its_likelihood():
    rare = np.array([[0.999, 0.001], [0.998, 0.002]])
    parents, tables = [(), *[(0,)] * 500], [np.array([0.5, 0.5]), *[rare] * 500]
    rows = np.array([[-1, *[1] * 500], [0, *[1] * 500]], np.int16)
    found = GapInference(parents, [2] * 501, rows).infer(tables).likelihoods
    assert found == pytest.approx(np.log(0.5) + 500 * np.log([0.002, 0.001]))


@pytest.mark.parametrize("prior", [0, 1, 10])
@pytest.mark.parametrize("seed", range(6))
def test_em_never_lowers_its_objective(seed, prior):
    network = random_network(seed)
    steps = em_steps(network.parents, network.sizes, sample_codes(network, 60, gaps=0.4), prior)
    gains = np.diff([fit.objective(prior) for fit in itertools.islice(steps, 25)])
    assert gains.min() > -1e-9
    assert gains.sum() > 0.1


@pytest.mark.parametrize("seed", range(6))
def test_em_is_counting_on_complete_rows(seed):
    network = random_network(seed)
    codes = sample_codes(network, 50)
    _, by_em = itertools.islice(em_steps(network.parents, network.sizes, codes, 0), 2)
    counted = fit_tables(network.parents, network.sizes, codes, 0)
    for child, parents in enumerate(network.parents):
        for states in np.ndindex(network.tables[child].shape[:-1]):
            seen = [row[child] for row in codes.T if tuple(row[list(parents)]) == states]
            size = network.sizes[child]
            shares = np.bincount(seen, minlength=size) / len(seen) if seen else np.full(size, 1 / size)
            assert by_em.tables[child][states] == pytest.approx(shares)
            assert counted.tables[child][states] == pytest.approx(shares)


def test_em_undoes_the_bias_of_gaps_that_depend_on_other_values():
    tables = np.array([0.5, 0.5]), np.array([[0.9, 0.1], [0.2, 0.8]])
    network = BayesianNetwork(
        tuple(Variable(name=name, states=("n", "y")) for name in "ab"), ((), (0,)), tables
    )
    codes = sample_codes(network, 20_000)
    codes[0, (codes[1] == 1) & (np.arange(20_000) % 4 > 0)] = -1
    assert count_families(network.parents, [2, 2], codes)[0][1] / (codes[0] >= 0).sum() < 0.35
    for found, true in zip(fit_tables(network.parents, [2, 2], codes, 1).tables, tables, strict=True):
        assert found == pytest.approx(true, abs=0.02)


def test_the_log_likelihood_sums_the_gaps_out():
    frame = sample(random_network(1, 5), 300, gaps=0.2)
    result = learn(frame)
    everything = joint(result.model)
    rows = [["abc".find(value or "?") for value in row] for row in frame.rows()]
    assert result.metrics.log_likelihood == pytest.approx(
        np.mean([np.log(restricted(everything, row).sum()) for row in rows])
    )


@pytest.mark.parametrize("most_cells", [1 << 20, 9])
@pytest.mark.parametrize("seed", range(10))
def test_typical_cases_agree_with_enumeration(seed, most_cells, monkeypatch):
    monkeypatch.setattr(typical, "MAX_PRODUCT", most_cells)
    network = random_network(seed, 9)
    found, everything = typical.typical_cases(network.factors, network.sizes, 12), joint(network)
    assert found.is_certain
    assert found.probabilities == pytest.approx(np.sort(everything, axis=None)[::-1][:12])
    assert found.probabilities == pytest.approx(everything[tuple(found.cases.T)])


def test_a_beam_that_could_miss_a_case_says_so(monkeypatch):
    monkeypatch.setattr(typical, "MAX_PRODUCT", 1)
    monkeypatch.setattr(typical, "_WIDE_BEAM", 0)
    network = random_network(0, 9)
    assert not typical.typical_cases(network.factors, network.sizes, 2).is_certain


@pytest.mark.parametrize("seed", range(12))
def test_queries_agree_with_enumeration(seed):
    network = random_network(seed, 7)
    asked, seen, forced = np.random.default_rng(seed).permutation(7)[:3]
    tables = list(network.tables)
    tables[forced] = np.broadcast_to(np.eye(network.sizes[forced])[1], tables[forced].shape)
    after = BayesianNetwork(network.variables, network.parents, tuple(tables))
    names = network.names
    for world, do in ((network, {}), (after, {names[forced]: "b"})):
        pair = np.einsum(joint(world), range(7), [asked, seen])
        found = network.probability({names[asked]: "a"}, given={names[seen]: "b"}, do=do)
        assert found == pytest.approx(pair[0, 1] / pair[:, 1].sum())


@pytest.fixture
def copied():
    """`b` copies `a`, and `c` stands alone."""
    variables = tuple(Variable(name=name, states=("off", "on")) for name in "abc")
    return BayesianNetwork(variables, ((), (0,), ()), (np.array([0.5, 0.5]), np.eye(2), np.array([0.3, 0.7])))


def test_impossible_evidence_is_named(copied):
    with pytest.raises(ModelError, match=r'probability 0 to `a` being "on" together with `b` being "off"$'):
        copied.probability({"c": "on"}, given={"a": "on", "c": "on", "b": "off"})


def test_an_unknown_state_is_named(copied):
    with pytest.raises(DataError, match=r'`a` has no state "of" \(did you mean `off`'):
        copied.probability({"a": "of"})


def test_impossible_cases_are_not_typical(copied):
    assert typical.typical_cases(copied.factors, copied.sizes, 8).probabilities == pytest.approx(
        [0.35, 0.35, 0.15, 0.15]
    )


def test_a_network_too_dense_for_exact_inference_is_refused():
    pairs = list(itertools.combinations(range(8), 2))
    variables = [Variable(name=f"v{at}", states=tuple(map(str, range(12)))) for at in range(8 + len(pairs))]
    tables = [np.full(12, 1 / 12)] * 8 + [np.full((12, 12, 12), 1 / 12)] * len(pairs)
    network = BayesianNetwork(tuple(variables), (*[()] * 8, *pairs), tuple(tables))
    row = np.array([[-1] * 8 + [0] * len(pairs)], np.int16)
    with pytest.raises(LimitError, match="too densely linked"):
        GapInference(network.parents, network.sizes, row).infer(tables)
    with pytest.raises(LimitError, match="too densely linked"):
        network.probability(dict.fromkeys(network.names[8:], "0"))
