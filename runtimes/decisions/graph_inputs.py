"""A sample's graph: a node for each of its case's recent activities, with arcs in their order."""

import numpy as np

from ..logs.states import States

# How many of a case's latest events make its graph.
_WINDOW = 32
# The nodes that are no activity: padding, the case's start, and an activity that was not learned from.
NOTHING, _START, NEW, FIRST_ACTIVITY = range(4)


def recent_events(states: States, activities: tuple[str, ...]) -> np.ndarray:
    """A row of nodes for each state: its case's latest events, the last one first."""
    numbers = {name: number for number, name in enumerate(activities, FIRST_ACTIVITY)}
    nodes = np.array([numbers.get(name, NEW) for name in states.log.activities], np.int32)[states.log.codes]
    positions = states.position[:, None] - np.arange(_WINDOW)
    events = nodes[states.log.offsets[states.case][:, None] + np.maximum(positions - 1, 0)]
    return np.select([positions > 0, positions == 0], [events, _START], NOTHING).astype(np.int32)


def graphs_of(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each graph's nodes, the latest first; how often and how lately each occurred; and its arcs' counts."""
    windows = windows[:, : (windows != NOTHING).sum(axis=1).max()]
    latest = (windows[:, :, None] == windows[:, None, :]).argmax(axis=2)
    is_latest = np.equal(latest, np.arange(int(latest.shape[1]))) & np.not_equal(windows, NOTHING)
    node_of = np.take_along_axis(is_latest.cumsum(axis=1) - 1, latest, axis=1)
    size = node_of.max() + 1
    nodes, facts = np.full((len(windows), size), NOTHING), np.zeros((len(windows), size, 2), np.float32)
    graph, age = np.nonzero(is_latest)
    nodes[graph, node_of[graph, age]], facts[graph, node_of[graph, age], 1] = (
        windows[graph, age],
        1 / (1 + age),
    )
    graph, age = np.nonzero(windows != NOTHING)
    np.add.at(facts[:, :, 0], (graph, node_of[graph, age]), 1)
    arcs, graph, age = np.zeros((len(windows), size, size), np.float32), graph[age > 0], age[age > 0]
    np.add.at(arcs, (graph, node_of[graph, age], node_of[graph, age - 1]), 1)
    return nodes, np.log1p(facts), np.log1p(arcs)
