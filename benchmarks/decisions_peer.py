"""The whole job in pm4py, for `decisions.py`. It needs only pm4py and `pandas<3`, in their own environment.

Arguments: an XES file, a limit in CPU seconds, and the last stage. Prints each stage's CPU seconds as JSON.
"""

import json
import resource
import sys
import time

path, limit, last = sys.argv[1], int(sys.argv[2]), sys.argv[3]
resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))

import pm4py  # noqa: E402
from pm4py.algo.decision_mining import algorithm as decision_mining  # noqa: E402


def done(stage, **more):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(json.dumps({"stage": stage, "cpu": time.process_time(), "peak_mb": peak, **more}), flush=True)


log = pm4py.read_xes(path)
done("read")
net, initial, final = pm4py.discover_petri_net_inductive(log, noise_threshold=0.2)
done("discover")
if last == "replay":
    pm4py.fitness_token_based_replay(log, net, initial, final)
    done("replay")
else:
    net, _, _ = decision_mining.create_data_petri_nets_with_decisions(log, net, initial, final)
    done("decisions", guards=sum("guard" in each.properties for each in net.transitions))
