"""Mines with paspailleur for `patterns.py`. It needs only paspailleur, so it can run in its own environment.

Arguments: a JSON file of traces, and an algorithm. Prints the seconds and the supports.
"""

import json
import sys
import time
from pathlib import Path

from paspailleur.pattern_structures.built_in_patterns import NgramSetPattern
from paspailleur.pattern_structures.pattern_structure import PatternStructure

traces, algorithm = json.loads(Path(sys.argv[1]).read_bytes()), sys.argv[2]
cases = {str(number): NgramSetPattern([trace]) for number, trace in enumerate(traces)}
began = time.perf_counter()
structure = PatternStructure(NgramSetPattern)
structure.fit(cases, compute_atomic_patterns=algorithm != "CloseByOne object-wise")
concepts = structure.mine_concepts(algorithm=algorithm, return_objects_as_bitarrays=True)
seconds = time.perf_counter() - began
print(json.dumps([seconds, sorted(extent.count() for extent, _ in concepts if extent.any())]))
