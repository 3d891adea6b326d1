"""Times every block kind and every command, on a small and a large input, first run and later runs.

    python -m benchmarks.commands [blocks] [commands] [rebuild] [starters]

The inputs are generated here with another seed and shape than any test or example. A first run starts with
an empty numba cache. A later run is `--fresh`, so it too does all the work.
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import CASELOOM, SHARED, best_of, print_table, run
from caseloom.compiler import build, check
from caseloom.runtimes import load

SIZES = {"small": 1_000, "large": 50_000}
WORLD = """
table urgency {
  inputs: { value: number, channel: ["shop", "web", "phone"] }
  outputs: { lane: ["fast", "normal", "manual"] }
  hit: first
  rule value > 870 -> "manual"
  rule channel == "web" and value < 240 -> "fast"
  otherwise -> "normal"
}
process order {
  task "Take order" { sets: { value: number, channel: ["shop", "web", "phone"], weight: number } }
  choose by urgency { when "fast" { } when "normal" { task "Confirm" }
    when "manual" { task "Call" task "Approve" } }
  parallel {
    branch { task "Invoice" }
    branch {
      loop { task "Pick" { sets: { in_stock: boolean } } }
      again when not in_stock { task "Reorder" }
    }
  }
  choose { when weight > 31.5 { task "Freight" }
    otherwise { choose { branch { task "Post" } branch { task "Courier" } } } }
}
"""
SIMULATION = """log cases from order {{
  cases: {cases}, seed: 77, noise: 3%
  draw: {{ value: whole(5, 1000), weight: uniform(0, 50), in_stock: chance(72%) }}
}}
export cases to csv
"""
READ = 'log cases from "made/cases/csv/log.csv"\n'
ROWS = "dataset rows from cases { at: end, derive: { steps: length() } }\n"
# Each spec's last block is the one that is timed, together with those that it needs.
BLOCKS = {
    "log": READ,
    "dataset": READ + ROWS,
    "table, process by hand": f"{WORLD}export order to camunda7, camunda8, flowable, spiff",
    "log, simulated": WORLD + SIMULATION,
    "process": f"{READ}process it from cases",
    "decisions": f"{READ}process flow from cases\ndecisions it from flow\nexport it to camunda7",
    "audit": f"{WORLD}{READ}audit it from cases {{ against: order }}",
    "predictor": f"{READ}predictor it from cases",
    "durations": f"{READ}{ROWS}durations it from rows {{ target: weight, actor: channel }}",
    "taxonomy, patterns": READ + 'taxonomy places { "remote": ["web", "phone"], "local": ["shop"] }\n'
    "patterns it from cases { state: { activity: category, channel: taxonomy(places) } }",
    "network": f"{READ}{ROWS}network it from rows {{ variables: [value, channel, weight, steps] }}",
}
APPLIED = ("decisions", "predictor", "taxonomy, patterns")


def seconds(*arguments, **options):
    return run([*CASELOOM, *arguments], **options).seconds


def world(folder, cases):
    folder.mkdir(exist_ok=True)
    (folder / "world.loom").write_text(WORLD + SIMULATION.format(cases=cases))
    return build(folder / "world.loom", folder / "made").metrics["cases"]["events"]


def time_blocks(scratch):
    rows, events = {name: [name] for name in BLOCKS}, []
    applied = {name: [f"apply {name.split()[-1]}"] for name in APPLIED}
    for size, cases in SIZES.items():
        folder = scratch / size
        events.append(world(folder, cases))
        for number, (name, text) in enumerate(BLOCKS.items()):
            spec, out, data = (
                folder / f"{number}.loom",
                folder / str(number),
                folder / "made/cases/csv/log.csv",
            )
            spec.write_text(text.replace(SIMULATION, SIMULATION.format(cases=cases)))
            cold = os.environ | {"NUMBA_CACHE_DIR": str(scratch / f"numba{number}")}
            command = ("build", spec, "-o", out, "--fresh")
            rows[name] += [seconds(*command, env=cold)] if size == "small" else []
            rows[name].append(seconds(*command, env=cold))
            repeats = 2 if size == "small" else 1
            rows[name].append(best_of(lambda s=spec, o=out: build(s, o, fresh=True), repeats)[0])
            if name in APPLIED:
                model = load(out / "it")
                applied[name] += [""] * (size == "small")
                applied[name].append(
                    seconds("apply", out / "it", data, "-o", folder / "applied.csv", env=cold)
                )
                applied[name].append(best_of(lambda m=model, d=data: m.apply(d), repeats)[0])
    sizes = [f"{count:,} events, {way}" for count in events for way in ("command", "API")]
    print_table(["Seconds", "First run", *sizes], [*rows.values(), *applied.values()])


def time_commands(scratch):
    rows = {}
    for size, cases in SIZES.items():
        world(folder := scratch / size, cases)
        commands = [
            ("init", "made/cases/csv/log.csv", "-o", "a.loom"),
            ("build", "a.loom", "-o", "one"),
            ("build", "a.loom", "-o", "one"),
            ("check", "a.loom"),
            ("check", "a.loom", "--data"),
            ("compile", "a.loom"),
            ("fmt", "a.loom"),
            ("diff", "one", "made"),
        ]
        for number, command in enumerate(commands):
            name = (
                "build, nothing changed"
                if number == 2
                else " ".join(each for each in command if each == command[0] or each == "--data")
            )
            rows.setdefault(name, [name]).append(seconds(*command, cwd=folder))
        rows.setdefault("api", ["check, from Python"]).append(
            best_of(lambda f=folder: check(f / "a.loom"))[0]
        )
    print_table(["Seconds", *SIZES], rows.values())


def time_rebuild(scratch):
    spec = scratch / "fines.loom"
    text = (SHARED / "specs/fines.loom").read_text().replace("../data", f"{SHARED.as_posix()}/data")
    edits = {
        "first build": [text],
        "nothing changed": [text] * 3,
        "a comment": [f"# Comment {number}.\n{text}" for number in range(3)],
        "`max_rules`": [text.replace("routing from flow", "routing from flow { max_rules: 5 }")],
    }

    def rebuilt(edited):
        spec.write_text(edited)
        return seconds("build", spec, "-o", scratch / "fines", statuses=(0, 1))

    times = {name: min(map(rebuilt, versions)) for name, versions in edits.items()}
    print_table(
        ["fines.loom", "Seconds", "Share"], [(n, t, t / times["first build"]) for n, t in times.items()]
    )


def time_starters(scratch):
    rows = []
    for log in sorted((SHARED / "data/logs").iterdir()):
        spec = scratch / f"{log.name}.loom"
        rows.append((log.name, seconds("init", log, "-o", spec), seconds("build", spec, cwd=scratch)))
    print_table(["Seconds", "init", "build"], rows)


if __name__ == "__main__":
    parts = {
        "blocks": time_blocks,
        "commands": time_commands,
        "rebuild": time_rebuild,
        "starters": time_starters,
    }
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CASELOOM_CACHE"] = str(Path(folder, "cache"))
        for part in sys.argv[1:] or parts:
            parts[part](Path(folder))
