"""Learns a graph and its tables from coded rows."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..models.network_options import NetworkOptions
from ..progress import report
from .arrays import GAP, Codes, Flags
from .counting import Counter, graph_score, make_counter, rescored
from .gaps import GapInference, distinct_records
from .graphs import parents_of
from .hill_climb import hill_climb
from .orders import OrderSearch
from .parameters import Fit, count_families, fit_tables, likelihood_of
from .rules import Rules
from .scores import Score, named_score

# Structural EM completes each record so often that there are about this many rows, within a limit.
_COMPLETED_ROWS, _MAX_COPIES = 20_000, 64
_MAX_ROUND_PAIRS, _MAX_BOOST = 6, 4
_UPSETS_PER_VARIABLE, _MIN_UPSETS = 2, 60
# On many rows a poor order gives large families, which are slow to count. So a sample finds a good one first.
SAMPLE_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Learned:
    arcs: Flags
    fit: Fit
    score: float


@dataclass(frozen=True, eq=False)
class Learner:
    sizes: list[int]
    rules: Rules
    options: NetworkOptions

    def learn(self, codes: Codes) -> Learned:
        upsets = max(_UPSETS_PER_VARIABLE * len(codes), _MIN_UPSETS)
        return self._learn(codes, np.random.default_rng(self.options.seed), upsets)

    def begins_on_sample(self, rows: int) -> bool:
        return self.options.search != "hill_climb" and rows >= 5 * SAMPLE_ROWS

    def confidence(self, codes: Codes) -> Floats:
        """For each pair, the share of resamples whose network links the two, either way."""
        rows, total = _sorted_records(codes), self.options.bootstrap

        def relearn(number: int) -> Flags:
            random = np.random.default_rng([self.options.seed, number + 1])
            sample = np.ascontiguousarray(random.choice(rows, len(rows)).T)
            return self._learn(sample, random, len(codes) // 2).arcs

        links = np.zeros(self.rules.free.shape)
        # The kernels release the interpreter's lock, which pays only if they run for long.
        with ThreadPoolExecutor(os.cpu_count() if len(rows) > 2000 else 1) as pool:
            for done, arcs in enumerate(pool.map(relearn, range(total))):
                report("resampling", done / total)
                links += arcs | arcs.T
        return links / total

    def _learn(self, codes: Codes, random: np.random.Generator, upsets: int) -> Learned:
        rows, guess = codes.shape[1], self.rules.required
        if self.begins_on_sample(rows):
            sample = random.choice(_sorted_records(codes), SAMPLE_ROWS, replace=False)
            guess = self._learn(np.ascontiguousarray(sample.T), random, upsets).arcs
            upsets = upsets * SAMPLE_ROWS // rows
        if codes.min() == GAP:
            return self._structural_em(codes, guess, random, upsets)
        counter = make_counter(codes, np.array(self.sizes), self.rules, self._score(rows))
        climbed = hill_climb(counter, self.rules, self.rules.required)
        return self._fitted(self._improved(counter, rows, climbed, guess, random, upsets), codes)

    def _structural_em(self, codes: Codes, guess: Flags, random: np.random.Generator, upsets: int) -> Learned:
        """The network so far fills the gaps, and the filled rows give the next network.

        Filled gaps show no trace of an arc that the network lacks. So every other round weighs the rows up
        by as much as the gaps dilute a pair's evidence. The observed cells alone decide which network stays.
        """
        count = codes.shape[1]
        copies = min(-(-_COMPLETED_ROWS // count), _MAX_COPIES)
        boost = min((codes.size / max(int(np.count_nonzero(codes != GAP)), 1)) ** 2, _MAX_BOOST)
        rows, score = _sorted_records(codes), self._score(count)
        best, failures = self._fitted(guess, codes), 0
        for weight in (boost, 1) * _MAX_ROUND_PAIRS:
            inference = GapInference(parents_of(best.arcs), self.sizes, rows)
            filled = inference.infer(best.fit.tables, copies=copies, random=random).draws
            counter = make_counter(filled.T, np.array(self.sizes), self.rules, score, weight / copies)
            climbed = hill_climb(counter, self.rules, best.arcs)
            arcs = self._improved(counter, count, climbed, best.arcs, random, upsets)
            if (arcs != best.arcs).any() and (found := self._fitted(arcs, codes)).score > best.score:
                best, failures = found, 0
            elif (failures := failures + 1) == 2:
                break
        return best

    def _score(self, rows: int, name: str | None = None) -> Score:
        return named_score(name or self.options.score, rows, len(self.sizes), self.options.prior)

    def _improved(
        self,
        counter: Counter,
        rows: int,
        climbed: Flags,
        start: Flags,
        random: np.random.Generator,
        upsets: int,
    ) -> Flags:
        """What a search over orders finds from `start`, unless hill climbing's graph is as good."""
        rules, options = self.rules, self.options
        if options.search == "hill_climb":
            return climbed
        floor = graph_score(counter, climbed)
        arcs = hill_climb(counter, rules, OrderSearch(counter, rules, random).run(start, upsets))
        if graph_score(counter, arcs) <= floor:
            return climbed
        if options.refine and options.score == "mutual_information":
            refined = hill_climb(rescored(counter, self._score(rows, "modified_aic")), rules, arcs)
            # The margin is far above the rounding of the counter's terms.
            if graph_score(counter, refined) > floor + 0.1:
                return refined
        return arcs

    def _fitted(self, arcs: Flags, codes: Codes) -> Learned:
        fit = fit_tables(parents_of(arcs), self.sizes, codes, self.options.prior)
        # The expected counts treat the gaps as seen. This takes that back (Cheeseman and Stutz).
        unseen = fit.likelihood - likelihood_of(fit.counts, fit.tables)
        margins = count_families([()] * len(codes), self.sizes, codes)
        return Learned(arcs, fit, self._score(codes.shape[1]).of(fit.counts, margins) + unseen)


def _sorted_records(codes: Codes) -> Codes:
    """A row for each record. What is drawn from these does not depend on the order of the file's rows."""
    distinct, places, _ = distinct_records(codes)
    return distinct[np.sort(places)]
