"""Evaluates a table with zen-engine for `tables.py`. It can run in an environment of its own.

Argument: a JSON file of inputs, rules and rows. Prints the seconds and the results of each way to call it.
"""

import json
import sys
import time
from pathlib import Path

import zen

given = json.loads(Path(sys.argv[1]).read_bytes())
inputs, outputs = (
    [{"id": each, "name": each, "field": each} for each in side] for side in (given["inputs"], ["fee"])
)
table = {"hitPolicy": "first", "inputs": inputs, "outputs": outputs, "rules": given["rules"]}
graph = {
    "nodes": [
        {"id": "in", "name": "in", "type": "inputNode"},
        {"id": "table", "name": "table", "type": "decisionTableNode", "content": table},
        {"id": "out", "name": "out", "type": "outputNode"},
    ],
    "edges": [{"id": a, "sourceId": a, "targetId": b} for a, b in (("in", "table"), ("table", "out"))],
}
engine = zen.ZenEngine({"loader": {"type": "static", "content": {"fees": graph}}})
decision = engine.create_decision(json.dumps(graph))
requests = [{"key": "fees", "context": row} for row in given["rows"]]
ways = {
    "zen-engine, a row a call": lambda: [decision.evaluate(row) for row in given["rows"]],
    "zen-engine, one batch": lambda: [each["data"] for each in engine.evaluate_batch(requests)],
}
found = {}
for name, way in ways.items():
    times = []
    for _ in range(2):
        began = time.perf_counter()
        answers = way()
        times.append(time.perf_counter() - began)
    found[name] = min(times), [each["result"]["fee"] for each in answers]
print(json.dumps(found))
