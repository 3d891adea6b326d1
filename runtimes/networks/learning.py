"""Learns a network from a dataset and prior knowledge, and scores it."""

import math
from itertools import chain

import numpy as np

from ..errors import DataError
from ..logs import Dataset
from ..models.expressions import columns_of
from ..models.findings import refuse
from ..models.log_options import DatasetReading
from ..models.names import match_name, resolve_columns
from ..models.network_knowledge import knowledge_conflicts
from ..models.network_options import NetworkMetrics, NetworkOptions
from ..models.network_queries import query_conflicts
from ..wording import counted
from .arrays import GAP
from .graphs import parents_of, settled
from .network import BayesianNetwork
from .parameters import log_likelihood
from .results import JudgedArc, Network, answer_queries, typical_frame
from .rules import make_rules
from .structure import SAMPLE_ROWS, Learner
from .variables import choose_variables, describe_unknown, encode

_FEW_ROWS = 300


def learn_network(dataset: Dataset, options: NetworkOptions | None = None) -> Network:
    options = _resolved(options or NetworkOptions(), dataset.columns)
    notes: list[str] = []
    training = dataset.training
    variables, left_out = choose_variables(dataset, training, options, notes)
    _require_kept(options, left_out, dataset.columns)
    names, codes = [variable.name for variable in variables], encode(variables, training)
    if gaps := int(np.count_nonzero(codes == GAP)):
        notes.append(f"expectation maximisation allowed for {counted(gaps, 'gap')} in the training rows")
    sizes = [len(variable.states) for variable in variables]
    rules = make_rules(names, sizes, options)
    learner = Learner(sizes, rules, options)
    learned = learner.learn(codes)
    if learner.begins_on_sample(training.height):
        notes.append(f"the search began on {SAMPLE_ROWS:,} random rows, and went on with all")
    network = BayesianNetwork(
        tuple(variables),
        parents_of(learned.arcs),
        tuple(learned.fit.tables),
        _reading(dataset.reading, names),
    )

    directed = settled(learned.arcs, rules.one_way)
    confidence = learner.confidence(codes) if options.bootstrap else None
    arcs = tuple(
        JudgedArc(
            names[a], names[b], None if confidence is None else float(confidence[a, b]), bool(directed[a, b])
        )
        for a, b in np.argwhere(learned.arcs)
    )
    if arcs and confidence is None and training.height < _FEW_ROWS:
        notes.append(
            f"with only {counted(training.height, 'training row')}, chance can make an arc; "
            "`bootstrap: 100` measures how sure each is"
        )
    likelihood = (
        _held_out(network, dataset, notes)
        if dataset.has_holdout
        else learned.fit.likelihood / training.height
    )
    metrics = {"arcs": len(arcs), "score": learned.score, "log_likelihood": likelihood}
    metrics |= answer_queries(network, arcs, options, notes)
    typical = typical_frame(network, options.typical, notes)
    return Network(
        metrics=NetworkMetrics.model_validate(metrics),
        notes=tuple(notes),
        scored_on_training=not dataset.has_holdout,
        model=network,
        arcs=arcs,
        typical=typical,
        tiers=tuple(options.tiers),
    )


def _resolved(options: NetworkOptions, columns: list[str]) -> NetworkOptions:
    """Two spellings of a column can hide a conflict from `check`, and a caller need not have run it."""
    written = [*options.chosen, *(name for _, name in options.known_columns())]
    options = options.respelled(
        dict(zip(written, resolve_columns(written, columns), strict=True)).__getitem__
    )
    refuse(chain(knowledge_conflicts(options), query_conflicts(options)))
    return options


def _require_kept(options: NetworkOptions, left_out: dict[str, str], columns: list[str]) -> None:
    needed = [(place, name) for place, name in options.known_columns() if place.startswith("require.")]
    for name, query in options.queries.items():
        conditions = (query.event, *query.given, *query.do)
        needed += [
            (f"queries.{name}", match_name(c, columns) or c) for each in conditions for c in columns_of(each)
        ]
    for place, name in needed:
        if name in left_out:
            raise DataError(f"`{name}` is not in the network: it is {left_out[name]}", option=place)


def _reading(reading: DatasetReading, names: list[str]) -> DatasetReading:
    """With only the columns that new rows need, so that `apply` adds no others."""
    derived_from = [name for each in reading.options.derive.values() for name in columns_of(each)]
    needed = {match_name(name, reading.types) for name in (*names, *reading.options.private, *derived_from)}
    types = {name: reading.types[name] for name in sorted(reading.types) if name in needed}
    return reading.model_copy(update={"types": types})


def _held_out(network: BayesianNetwork, dataset: Dataset, notes: list[str]) -> float | None:
    rows = dataset.scoring
    codes = encode(network.variables, rows)
    if unknown := describe_unknown(network.variables, rows, codes):
        notes.append(f"in the held-out rows, took as gaps {unknown}")
    total = log_likelihood(network.parents, network.tables, np.maximum(codes, GAP))
    if math.isinf(total):
        notes.append("a held-out row is impossible in the network; a `prior` above 0 rules nothing out")
        return None
    return total / rows.height
