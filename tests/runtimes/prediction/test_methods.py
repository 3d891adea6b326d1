"""Each method against a plain implementation of its definition."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from caseloom.runtimes.models.predictor_options import Consensus, Greedy, Lstm, NGram, PrefixTreeGuide
from caseloom.runtimes.prediction import blend, network_training
from caseloom.runtimes.prediction.arrays import softmax
from caseloom.runtimes.prediction.decoding import Decoder, consensus
from caseloom.runtimes.prediction.features import features_of
from caseloom.runtimes.prediction.idling import idle_samples
from caseloom.runtimes.prediction.lstm import Recurrent
from caseloom.runtimes.prediction.network import layers
from caseloom.runtimes.prediction.ngram import count_ngrams
from caseloom.runtimes.prediction.prefix_tree import grow_tree
from caseloom.runtimes.prediction.timing import calibrate
from tests.runtimes.prediction.support import frame_of, learn, lessons_of, log_of, orders

TRACES = st.lists(st.text("abcd", min_size=1, max_size=7), min_size=1, max_size=12)
END = "$"


def lessons_and_prefixes(traces):
    lessons = lessons_of(log_of(frame_of(*traces), holdout=None))
    prefixes = [trace[:length] for trace in traces for length in range(1, len(trace) + 1)]
    return lessons, prefixes, [*lessons.features.vocabulary.activities, END]


@settings(max_examples=30)
@given(TRACES, st.integers(1, 4))
def test_ngrams_are_witten_bell(traces, order):
    lessons, prefixes, letters = lessons_and_prefixes(traces)
    following = [letter for trace in traces for letter in trace[1:] + END]
    padded = ["^" * order + prefix for prefix in prefixes]
    found = count_ngrams(lessons, lessons.rows, order).predict(lessons.features.history)
    for prefix, row in zip(padded, found, strict=True):
        shares = (np.array([following.count(each) for each in letters]) + 1 / len(letters)) / (
            len(padded) + 1
        )
        for length in range(1, order + 1):
            seen = Counter(
                then
                for other, then in zip(padded, following, strict=True)
                if other.endswith(prefix[-length:])
            )
            shares = (np.array([seen[each] for each in letters]) + len(seen) * shares) / (
                seen.total() + len(seen)
            )
        assert row == pytest.approx(shares, abs=1e-6)


def guided_choice(prefix, shares, letters, traces, top):
    ranked = [letters[code] for code in np.argsort(-shares, kind="stable")]
    stays = (
        each for each in ranked[:top] if any((trace + END).startswith(prefix + each) for trace in traces)
    )
    return next(stays, ranked[0])


@settings(max_examples=40)
@given(TRACES, st.integers(1, 4))
def test_greedy_decoding_follows_the_prefix_tree(traces, top):
    lessons, prefixes, letters = lessons_and_prefixes(traces)
    features, taught = lessons.features, traces[: len(traces) // 2 + 1]
    tree = grow_tree(lessons, np.flatnonzero(features.states.case < len(taught)), top)
    table = softmax(np.random.default_rng(top).normal(size=(len(letters), len(letters))).astype(np.float32))
    walk = Markov(table, features.codes)
    found = Decoder(1, tree, None).decode(
        walk, walk.probabilities, tree.nodes(features), np.full(len(prefixes), 6)
    )
    for prefix, suffix, days in zip(prefixes, found.texts, found.days, strict=True):
        trace = prefix
        while len(trace) < len(prefix) + 6 and trace[-1] != END:
            trace += guided_choice(trace, table[letters.index(trace[-1])], letters, taught, top)
        assert prefix + "".join(letters[ord(each)] for each in suffix) == trace.removesuffix(END)
        assert days == len(suffix)


@dataclass
class Markov:
    """A walk by a table of first-order probabilities, in which every step takes a day."""

    table: np.ndarray
    last: np.ndarray

    @property
    def probabilities(self):
        return self.table[self.last]

    @property
    def waits(self):
        return np.ones(len(self.last), np.float32)

    def after(self, _, activities):
        return Markov(self.table, activities)


def test_waits_are_summed_up_to_until():
    walk = Markov(np.eye(5, k=1, dtype=np.float32), np.array([0]))
    found = Decoder(8, None, 2).decode(walk, walk.probabilities, np.array([-1]), np.array([9]))
    assert (found.texts, found.days.tolist()) == (["\1\2\3"], [2])


def test_consensus_nears_the_best_expected_similarity():
    walk = Markov(np.array([[0.8, 0.2], [0, 1]], np.float32), np.array([0]))
    (found,) = Decoder(512, None, None).decode(walk, walk.probabilities, np.array([-1]), np.array([60])).texts
    lengths = np.arange(1, 61)
    expected = (
        0.8 ** (lengths - 1) * 0.2 @ (np.minimum.outer(lengths, lengths) / np.maximum.outer(lengths, lengths))
    )
    assert len(found) == lengths[expected.argmax()]


@given(st.lists(st.tuples(st.text("abc", max_size=6), st.integers(1, 9)), min_size=2, max_size=8))
def test_consensus_is_closest_to_the_rest(samples):
    texts, weights = map(list, zip(*samples, strict=True))
    totals = [
        sum(OSA.normalized_similarity(text, other) * weight for other, weight in samples) for text in texts
    ]
    assert totals[consensus(texts, np.array(weights), len(texts))] == pytest.approx(max(totals), abs=1e-4)


def test_consensus_leaves_the_loop_in_which_greedy_decoding_sticks():
    frame = frame_of(*("a" + "b" * times + "c" for times in np.random.default_rng(0).geometric(0.25, 400)))
    greedy, sampled = (
        learn(frame, model=NGram(order=1), decode=each).metrics for each in (Greedy(), Consensus())
    )
    assert sampled.suffix_similarity > 2 * greedy.suffix_similarity
    assert sampled.accuracy == greedy.accuracy


def test_the_guide_remembers_what_a_short_context_forgets():
    frame = frame_of(*["axxb", "cxxd"] * 20)
    plain, guided = (learn(frame, model=NGram(order=2), guide=each) for each in (None, PrefixTreeGuide()))
    assert (plain.metrics.accuracy, guided.metrics.accuracy) == (7 / 8, 1)


def test_auto_takes_the_guide_only_where_it_helps(default):
    # Only the order of the first two events, which is long past, tells the last.
    frame = frame_of(*["abxxxxxxxc", "baxxxxxxxd"] * 60).drop("time")
    lessons = lessons_of(log_of(frame, holdout=None, time=None))
    shares = count_ngrams(lessons, lessons.rows, 6).predict(lessons.features.history[lessons.validation_rows])
    assert blend.guide_helps(lessons, shares)
    assert "guide" not in default.model.parts


def test_blending_finds_the_mixture():
    labels = (np.random.default_rng(0).random(5000) < 0.3).astype(int)
    shares = {name: np.tile(np.eye(3, dtype=np.float32)[code], (5000, 1)) for code, name in enumerate("abc")}
    assert blend.weigh(shares, labels) == pytest.approx({"a": 0.7, "b": 0.3}, abs=0.02)


def test_calibration_finds_the_true_odds():
    random = np.random.default_rng(0)
    scores = random.normal(0, 3, 20_000)
    labels = random.random(len(scores)) < 1 / (1 + np.exp(-(0.5 * scores - 1)))
    assert calibrate(scores, labels.astype(float)) == pytest.approx([0.5, -1], abs=0.05)


def test_idle_samples_keep_the_distribution_of_what_is_left():
    """An exponential wait has no memory: however long a case has been idle, the same mean is left."""
    frame = frame_of(*["ab"] * 5000)
    waits = np.repeat(np.random.default_rng(0).exponential(86_400e6, 5000), 2) * np.tile([0, 1], 5000)
    starts = frame["time"].gather(np.arange(10_000) // 2 * 2)
    lessons = lessons_of(
        log_of(frame.with_columns(time=starts.to_numpy() + waits.astype("m8[us]")), holdout=None)
    )
    rows, idle = idle_samples(lessons, np.arange(0, 10_000, 2))
    left = lessons.outcomes.wait[rows] - idle
    assert [left[(idle > low) & (idle < high)].mean() for low, high in ((0, 0.3), (1, 9))] == pytest.approx(
        [1, 1], abs=0.12
    )


def test_the_networks_gradient_is_that_of_its_loss():
    lessons = lessons_of(log_of(orders(30), holdout=None))
    trainer = network_training.Trainer(lessons)
    samples = network_training.with_later_steps(lessons, lessons.rows, trainer.random)
    (data, history), labels = trainer.inputs(samples), lessons.outcomes.next[samples.rows]
    trainer.differentiate(data, history, labels)

    def loss(vector):
        weights = trainer.by_name(vector)
        return -np.log(
            layers(weights, data @ weights["data"], history)[-1][np.arange(len(labels)), labels]
        ).mean()

    for nudge in np.random.default_rng(0).normal(0, 1e-8, (3, len(trainer.weights))):
        change = (loss(trainer.weights + nudge) - loss(trainer.weights - nudge)) / 2
        assert trainer.slope @ nudge == pytest.approx(change, rel=1e-3)


def test_the_lstm_in_numpy_is_the_one_in_pytorch():
    torch = pytest.importorskip("torch")
    from caseloom.runtimes.prediction.lstm_training import Model, Traces, learn_lstm

    lessons, options = lessons_of(log_of(orders(60), holdout=None)), Lstm(units=8, epochs=2)
    arrays, traces = learn_lstm(lessons, options).arrays, Traces(lessons)
    model = Model(traces.width, lessons.classes, options).to(traces.device).eval().requires_grad_(False)
    model.load_state_dict({name: torch.from_numpy(arrays[name]) for name in model.state_dict()})
    for grid in traces.batches(lessons.rows, 100, np.random.default_rng(0)):
        scores, waits = (each.cpu().numpy()[grid >= 0] for each in model(traces.tensors(grid)[0]))
        walk = Recurrent(arrays).start(lessons.features, grid[grid >= 0])
        np.testing.assert_allclose(walk.probabilities, softmax(scores), atol=1e-4)
        np.testing.assert_allclose(walk.waits, np.maximum(waits, 0) * traces.time_unit, atol=1e-4)


def test_the_lstm_walks_on_as_if_its_prediction_had_happened():
    pytest.importorskip("torch")
    frame = orders(60).drop("resource")
    model = learn(frame, model=Lstm(units=8, epochs=3)).model
    recurrent, vocabulary, case = Recurrent(model.parts["lstm"]), model.settings.vocabulary, frame.head(3)
    walk = recurrent.start(features_of(log_of(case), vocabulary), np.array([1]))
    times = [*case["time"][:2], case["time"][1] + timedelta(days=float(walk.waits[0]))]
    features = features_of(log_of(case.with_columns(time=pl.Series(times))), vocabulary)
    real = recurrent.start(features, np.array([2]))
    assert walk.waits[0] > 0
    np.testing.assert_allclose(walk.after(np.array([0]), features.codes[2:]).memory, real.memory, atol=1e-3)
