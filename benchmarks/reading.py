"""Times `read_log` on public logs, beside the pm4py that PYTHON has: python -m benchmarks.reading [PYTHON]"""

import sys

from benchmarks.timing import SHARED, print_table, run

PUBLIC = ("sepsis", "bpic2012", "road_fines")
OURS = "import sys; from caseloom.runtimes.logs import read_log; read_log(sys.argv[1])"
THEIRS = "import sys, pm4py; pm4py.read_xes(sys.argv[1])"


def main(peer=None):
    rows = []
    for name in PUBLIC:
        path = SHARED / "data" / "logs" / f"{name}.xes.gz"
        readers = [(sys.executable, OURS), *([(peer, THEIRS)] if peer else [])]
        results = [run([python, "-c", code, path]) for python, code in readers]
        rows.append([name, *(figure for each in results for figure in (each.seconds, round(each.peak_mb)))])
    print_table(["Log", "Seconds", "Peak MB", "pm4py seconds", "pm4py peak MB"][: len(rows[0])], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
