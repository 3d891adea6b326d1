"""Measures `network` against known graphs, pyAgrum and pgmpy.

python -m benchmarks.networks PART, which is one of:
recovery [NETWORK...], fresh [SEED], random [SEED], gaps, speed [NETWORK...], em,
em_likelihood [ROWS], command
"""

import multiprocessing
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import CASELOOM, SHARED, best_of, print_table, run
from caseloom.runtimes.models.network_options import NetworkOptions
from caseloom.runtimes.networks import learn_network, read_network
from caseloom.runtimes.networks.parameters import fit_tables, log_likelihood
from caseloom.runtimes.networks.variables import encode
from tests.runtimes.networks.support import all_rows, distance, random_network, sample

DATA = SHARED / "data" / "networks"
NETWORKS = ("alarm", "insurance", "hepar2", "win95pts", "andes")
THREADS = 2
# Nearly none, so that both programs maximise the same thing.
EM_PRIOR = 1e-3
SETTINGS = {
    "default": {},
    "`refine: false`": {"refine": False},
    "`modified_aic`": {"score": "modified_aic"},
    "`hill_climb`": {"search": "hill_climb"},
}
PEERS = {"pyAgrum climb": "hill_climb", "tabu": "tabu", "MIIC": "miic"}


def truth(name):
    return read_network(DATA / f"{name}.bif.gz")


def distances(dataset, network):
    learned = (learn_network(dataset, NetworkOptions(**each)) for each in SETTINGS.values())
    return [distance(each.model.arcs, network) for each in learned]


def with_sums(rows):
    return [*rows, ["sum", *np.sum([row[1:] for row in rows], axis=0)]]


def recovery(*names):
    rows = [
        [name, *distances(all_rows(DATA / f"{name}_sample.csv.gz"), truth(name))]
        for name in names or NETWORKS
    ]
    print_table(["Network", *SETTINGS], with_sums(rows))


def fresh(seed=1):
    """New samples of the same networks. pyAgrum can take minutes on the larger ones, so it sits those out."""
    rows = [
        [name, *against_pyagrum(truth(name), 20_000, int(seed), with_peer=name in NETWORKS[:2])]
        for name in NETWORKS
    ]
    print_table(["Network", *SETTINGS, *PEERS], rows)


def random(seed=1):
    """Each row sums over three random networks."""
    rows = []
    for count, size in ((11, 46), (20, 500), (40, 5_000)):
        seeds = [[int(seed), count, number] for number in range(3)]
        found = [against_pyagrum(random_network(each, count, 3, 4), size, each) for each in seeds]
        rows.append([f"{count} variables, {size:,} rows", *np.sum(found, axis=0)])
    print_table(["Networks", *SETTINGS, *PEERS], with_sums(rows))


def gaps():
    """Cells go missing at random from 5,000 new rows."""
    shares, rows = (0, 0.1, 0.3, 0.5), []
    for name in ("alarm", "insurance"):
        learned = (learn_network(all_rows(sample(truth(name), 5_000, 3, share))) for share in shares)
        rows.append([name, *(distance(each.model.arcs, truth(name)) for each in learned)])
    print_table(["Network", *(f"{share:.0%} gaps" for share in shares)], rows)


def against_pyagrum(network, size, seed, with_peer=True):
    frame = sample(network, size, seed)
    peers = [distance(agrum_arcs(frame, each), network) if with_peer else "-" for each in PEERS.values()]
    return [*distances(all_rows(frame), network), *peers]


def agrum_learner(frame, method, threads=THREADS):
    import pyagrum

    learner = pyagrum.BNLearner(frame.to_pandas())
    learner.setNumberOfThreads(threads)
    if method == "miic":
        learner.useMIIC()
    else:
        (learner.useLocalSearchWithTabuList if method == "tabu" else learner.useGreedyHillClimbing)()
        learner.useScoreBIC()
    return learner


def agrum_arcs(frame, method):
    learner = agrum_learner(frame, method, threads=1)
    return [tuple(map(learner.nameFromId, arc)) for arc in learner.learnDAG().arcs()]


def run_peer(name, method, pipe):
    """Only the search is timed: the peer has its data loaded and coded, and fits no tables."""
    frame = pl.read_csv(DATA / f"{name}_sample.csv.gz", infer_schema=False)
    if method == "pgmpy":
        from pgmpy.causal_discovery import HillClimbSearch

        search = HillClimbSearch("bic-d", return_type="dag", show_progress=False)
        call = partial(search.fit, frame.to_pandas().astype("category"))
    elif method == "em":
        call = agrum_em(*gapped(name), THREADS)
    else:
        call = agrum_learner(frame, method).learnDAG
    pipe.send("ready")
    pipe.send(best_of(call, repeats=1)[0])


def peer_time(name, method, ours, ratio):
    """A peer is stopped once it is past the ratio asked for, and has had a few seconds."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pgmpy.causal_discovery", "pyagrum"])
    here, there = context.Pipe()
    process = context.Process(target=run_peer, args=(name, method, there))
    process.start()
    here.recv()
    limit = max(1.05 * ratio * ours, 3)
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
            best_of(partial(learn_network, dataset, NetworkOptions(search=search)), repeats=2)[0]
            for search in ("orders", "hill_climb")
        )
        miic = peer_time(name, "miic", orders, 20 if name == "andes" else 3)
        climbs = peer_time(name, "hill_climb", climb, 2), peer_time(name, "pgmpy", climb, 20)
        rows.append([name, f"{orders:.3g}", miic, f"{climb:.3g}", *climbs])
        print(*rows[-1], file=sys.stderr)
    print_table(["Network", "`orders`", "pyAgrum MIIC", "`hill_climb`", "pyAgrum climb", "pgmpy climb"], rows)


def gapped(name, size=5_000):
    network = truth(name)
    return network, sample(network, size, seed=1, gaps=0.1)


def our_em(network, frame):
    return fit_tables(network.parents, network.sizes, encode(network.variables, frame), EM_PRIOR)


def agrum_em(network, frame, threads):
    """A call that fits the tables of the true graph."""
    import pyagrum

    template = pyagrum.BayesNet()
    for variable in network.variables:
        template.add(pyagrum.LabelizedVariable(variable.name, "", list(variable.states)))
    template.addArcs(network.arcs)
    learner = pyagrum.BNLearner(frame.fill_null("?").to_pandas(), template, ["?"])
    learner.setNumberOfThreads(threads)
    learner.useEM(1e-4)
    learner.useSmoothingPrior(EM_PRIOR / 10)
    return partial(learner.learnParameters, template.dag())


def em():
    ours = best_of(partial(our_em, *gapped("alarm")))[0]
    print_table(["EM", "pyAgrum"], [[ours, peer_time("alarm", "em", ours, 20)]])


def em_likelihood(size=1_000):
    network, frame = gapped("alarm", int(size))
    fitted = agrum_em(network, frame, threads=1)()
    tables = [
        fitted.cpt(name).reorganize([name, *(network.names[each] for each in reversed(parents))]).toarray()
        for name, parents in zip(network.names, network.parents, strict=True)
    ]
    theirs = log_likelihood(network.parents, tables, encode(network.variables, frame))
    print_table(["EM", "pyAgrum"], [[f"{our_em(network, frame).likelihood:.2f}", f"{theirs:.2f}"]])


def command():
    """Whole builds, from the start of Python to the written files. The first compiles the kernels anew."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, rows = Path(temporary), []
        beacons = Path(__file__).parents[1] / "specs" / "beacons.loom"
        specs = {"`beacons.loom`, first run": beacons, "`beacons.loom`": beacons}
        specs["`alarm.loom`"] = SHARED / "specs" / "alarm.loom"
        for number, (label, (network, size, share)) in enumerate(
            {
                "`alarm`, 20,000 rows, 10% gaps": (truth("alarm"), 20_000, 0.1),
                "`alarm`, 1,000,000 rows": (truth("alarm"), 1_000_000, 0),
                "500 variables, 5,000 rows": (random_network(1, 500, 3, 3), 5_000, 0),
            }.items()
        ):
            sample(network, size, seed=1, gaps=share).write_csv(folder / f"{number}.csv")
            specs[label] = folder / f"{number}.loom"
            specs[label].write_text(f'dataset rows from "{number}.csv"\nnetwork causes from rows\n')
        environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
        for number, (label, spec) in enumerate(specs.items()):
            began = os.times()
            built = run([*CASELOOM, "build", spec, "-o", folder / f"out{number}"], env=environment)
            used = sum(os.times()[2:4]) - sum(began[2:4])
            rows.append([label, f"{built.seconds:.1f}", f"{used:.1f}", f"{built.peak_mb:.0f}"])
    print_table(["Build", "Seconds", "CPU seconds", "Peak MB"], rows)


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (recovery, fresh, random, gaps, speed, em, em_likelihood, command)
    }
    parts[sys.argv[1]](*sys.argv[2:])
