"""Random networks, samples from them, and the distance between graphs. The benchmark uses these too."""

import numpy as np
import polars as pl

from caseloom.runtimes.logs import read_dataset
from caseloom.runtimes.models.log_options import DatasetOptions
from caseloom.runtimes.models.network_options import NetworkOptions
from caseloom.runtimes.models.networks import Variable
from caseloom.runtimes.networks import BayesianNetwork, learn_network
from caseloom.runtimes.networks.graphs import settled


def random_network(seed, count=6, most_parents=3, most_states=3):
    """Names sort as the variables are numbered, but arcs run either way."""
    random = np.random.default_rng(seed)
    sizes, order = random.integers(2, most_states + 1, count).tolist(), random.permutation(count)
    parents = [()] * count
    for place, child in enumerate(order):
        parents[child] = tuple(
            random.permutation(order[:place])[: random.integers(most_parents + 1)].tolist()
        )
    tables = [
        random.dirichlet(np.full(size, 0.6), [sizes[each] for each in own])
        for size, own in zip(sizes, parents, strict=True)
    ]
    variables = [Variable(name=f"v{at:03}", states=tuple("abcdefgh"[:size])) for at, size in enumerate(sizes)]
    return BayesianNetwork(tuple(variables), tuple(parents), tuple(tables))


def sample_codes(network, rows, seed=0, gaps=0.0):
    random = np.random.default_rng(seed)
    codes = np.full((len(network.sizes), rows), -1, np.int16)
    while (waiting := np.flatnonzero(codes[:, 0] < 0)).size:
        for child in waiting:
            causes = codes[list(network.parents[child])]
            if (causes >= 0).all():
                edges = network.tables[child][tuple(causes)].cumsum(axis=-1)[..., :-1]
                codes[child] = (random.random((rows, 1)) >= edges).sum(axis=1)
    codes[random.random(codes.shape) < gaps] = -1
    return codes


def sample(network, rows, seed=0, gaps=0.0):
    codes = sample_codes(network, rows, seed, gaps)
    return pl.DataFrame(
        pl.Series(variable.name, [*variable.states, None]).gather(column % (len(variable.states) + 1))
        for variable, column in zip(network.variables, codes, strict=True)
    )


def all_rows(source):
    return read_dataset(source, DatasetOptions(holdout=None))


def learn(frame, **options):
    for option in {"before", "require", "forbid"} & set(options):
        options[option] = [{"tail": tail, "head": head} for tail, head in options[option]]
    return learn_network(all_rows(frame), NetworkOptions.model_validate(options))


def joint(network):
    """The probability of every assignment, by brute force."""
    grid = np.indices(network.sizes)
    families = zip(network.parents, network.tables, strict=True)
    return np.prod([table[tuple(grid[[*own, child]])] for child, (own, table) in enumerate(families)], axis=0)


def matrix(arcs, names):
    graph = np.zeros((len(names), len(names)), bool)
    for tail, head in arcs:
        graph[names.index(tail), names.index(head)] = True
    return graph


def distance(arcs, truth):
    """The structural Hamming distance between equivalence classes: the pairs that are linked differently."""
    graphs = [matrix(each, truth.names) for each in (arcs, truth.arcs)]
    found, true = (graph | (graph & ~settled(graph, np.zeros_like(graph))).T for graph in graphs)
    return int(np.triu((found != true) | (found != true).T).sum())
