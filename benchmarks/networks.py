"""Measures `network` against known graphs, pyAgrum and pgmpy.

python -m benchmarks.networks recovery | fresh | speed [NETWORK...] | em
"""

import multiprocessing
import sys
import time

import numpy as np
import polars as pl

from benchmarks.timing import SHARED, best_of, print_table
from caseloom.runtimes.models.network_options import NetworkOptions
from caseloom.runtimes.networks import learn_network, read_network
from caseloom.runtimes.networks.parameters import fit_tables, log_likelihood
from caseloom.runtimes.networks.variables import encode
from tests.runtimes.networks.support import all_rows, distance, random_network, sample

DATA = SHARED / "data" / "networks"
NETWORKS = ("alarm", "insurance", "hepar2", "win95pts", "andes")
THREADS = 2


def truth(name):
    return read_network(DATA / f"{name}.bif.gz")


def distances(dataset, network, *settings):
    return [distance(learn_network(dataset, NetworkOptions(**each)).model.arcs, network) for each in settings]


def with_sums(rows):
    return [*rows, ["sum", *np.sum([row[1:] for row in rows], axis=0)]]


def recovery(*names):
    settings = {}, {"refine": False}, {"score": "modified_aic"}, {"search": "hill_climb"}
    rows = [
        [name, *distances(all_rows(DATA / f"{name}_sample.csv.gz"), truth(name), *settings)]
        for name in names or NETWORKS
    ]
    headers = ["Network", "default", "`refine: false`", "`score: modified_aic`", "`search: hill_climb`"]
    print_table(headers, with_sums(rows))


def fresh():
    """New samples and random networks. pyAgrum's MIIC takes minutes on `andes`, so it sits that one out."""
    cases = {name: (truth(name), 20_000) for name in NETWORKS}
    for count, size in ((20, 500), (40, 5_000), (60, 20_000)):
        for seed in (1, 2):
            cases[f"random, {count} variables, seed {seed}"] = random_network(count + seed, count, 3, 4), size
    rows = []
    for name, (network, size) in cases.items():
        frame = sample(network, size, seed=2024)
        peers = ["-"] * 3
        if name != "andes":
            peers = [
                distance(agrum_arcs(frame, method), network) for method in ("hill_climb", "tabu", "miic")
            ]
        rows.append([name, size, *distances(all_rows(frame), network, {}, {"refine": False}), *peers])
    print_table(["Network", "Rows", "default", "`refine: false`", "pyAgrum climb", "tabu", "MIIC"], rows)


def agrum_learner(frame, method):
    import pyagrum

    learner = pyagrum.BNLearner(frame.to_pandas())
    learner.setNumberOfThreads(THREADS)
    if method == "miic":
        learner.useMIIC()
    else:
        (learner.useLocalSearchWithTabuList if method == "tabu" else learner.useGreedyHillClimbing)()
        learner.useScoreBIC()
    return learner


def agrum_arcs(frame, method):
    learner = agrum_learner(frame, method)
    return [tuple(map(learner.nameFromId, arc)) for arc in learner.learnDAG().arcs()]


def run_peer(name, method, pipe):
    """Only the search is timed: the peer has its data loaded and coded, and fits no tables."""
    frame = pl.read_csv(DATA / f"{name}_sample.csv.gz", infer_schema=False)
    if method == "pgmpy":
        from pgmpy.estimators import HillClimbSearch

        search = HillClimbSearch(frame.to_pandas().astype("category"))
        call = lambda: search.estimate(scoring_method="bic-d", show_progress=False)  # noqa: E731
    else:
        call = agrum_learner(frame, method).learnDAG
    pipe.send("ready")
    pipe.send(best_of(call, repeats=1)[0])


def peer_time(name, method, ours, ratio):
    """A peer is stopped once it is past the ratio asked for, and has had a few seconds."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pgmpy.estimators", "pyagrum"])
    here, there = context.Pipe()
    process = context.Process(target=run_peer, args=(name, method, there))
    process.start()
    here.recv()
    limit = max(1.05 * ratio * ours, 8)
    seconds = here.recv() if here.poll(limit) else None
    process.kill()
    process.join()
    return f"{seconds:.3g} ({seconds / ours:.1f}x)" if seconds else f"> {limit:.0f} (> {limit / ours:.0f}x)"


def speed(*names):
    """Our times are of the whole block: coding the rows, the search, the tables and the typical cases."""
    rows = []
    for name in names or NETWORKS:
        dataset = all_rows(DATA / f"{name}_sample.csv.gz")
        orders, climb = (
            best_of(lambda: learn_network(dataset, NetworkOptions(search=search)), repeats=2)[0]  # noqa: B023
            for search in ("orders", "hill_climb")
        )
        miic = peer_time(name, "miic", orders, 20 if name == "andes" else 3)
        climbs = peer_time(name, "hill_climb", climb, 2), peer_time(name, "pgmpy", climb, 20)
        rows.append([name, f"{orders:.3g}", miic, f"{climb:.3g}", *climbs])
    print_table(["Network", "`orders`", "pyAgrum MIIC", "`hill_climb`", "pyAgrum climb", "pgmpy climb"], rows)


def em():
    """The true graph of `alarm`, 5,000 rows, 10% of the cells missing, and nearly no prior."""
    import pyagrum

    network, prior = truth("alarm"), 1e-3
    frame = sample(network, 5_000, seed=1, gaps=0.1)
    ours, fit = best_of(
        lambda: fit_tables(network.parents, network.sizes, encode(network.variables, frame), prior)
    )
    template = pyagrum.BayesNet()
    for variable in network.variables:
        template.add(pyagrum.LabelizedVariable(variable.name, "", list(variable.states)))
    template.addArcs(network.arcs)
    learner = pyagrum.BNLearner(frame.fill_null("?").to_pandas(), template, ["?"])
    learner.setNumberOfThreads(THREADS)
    learner.useEM(1e-4)
    learner.useSmoothingPrior(prior / 10)
    began = time.perf_counter()
    fitted = learner.learnParameters(template.dag())
    theirs = time.perf_counter() - began
    tables = [
        fitted.cpt(name).reorganize([name, *(network.names[each] for each in reversed(parents))]).toarray()
        for name, parents in zip(network.names, network.parents, strict=True)
    ]
    likelihood = log_likelihood(network.parents, tables, encode(network.variables, frame))
    rows = [["Caseloom", ours, f"{fit.likelihood:.2f}"], ["pyAgrum", theirs, f"{likelihood:.2f}"]]
    print_table(["EM", "Seconds", "Log likelihood"], rows)


if __name__ == "__main__":
    {"recovery": recovery, "fresh": fresh, "speed": speed, "em": em}[sys.argv[1]](*sys.argv[2:])
