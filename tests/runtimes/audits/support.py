"""Written processes for simulating and auditing."""

import textwrap

from caseloom.compiler.checks import check_spec
from caseloom.runtimes.models.process_options import NetMetrics
from caseloom.runtimes.models.simulation_options import SimulationOptions
from caseloom.runtimes.nets import Process, simulate_log

CLAIMS = """
process claims {
  task "Register" { sets: { amount: number, premium: boolean } }
  choose {
    when premium { }
    when not premium and amount <= 50 { task "Quick check" }
    otherwise { task "Full check" }
  }
  parallel {
    branch { task "Inform" }
    branch {
      loop { task "Evaluate" { sets: { complete: boolean, risk: ["low", "high"] } } }
      again when not complete { task "Ask" }
    }
  }
  choose {
    when risk == "low" { task "Approve" }
    otherwise { task "Reject" }
  }
}
"""


def written(text, folder):
    """The spec's process, even if verification finds a branch that is never taken."""
    (folder / "written.loom").write_text(textwrap.dedent(text), encoding="utf-8")
    checked = check_spec(folder / "written.loom", None)
    models = [block.model for block in checked.spec.blocks.values() if block.kind == "process"]
    assert models, "\n".join(map(str, checked.diagnostics))
    return as_process(models[0])


def as_process(model):
    return Process(metrics=NetMetrics(sound=True, transitions=len(model.net.transitions)), model=model)


def simulated(process, **options):
    return simulate_log(process, SimulationOptions.model_validate(options))


def random_process(dice, *, is_plain):
    """In a plain one, the log shows which branch was taken. Others have empty branches and repeated tasks."""
    numbers = iter(range(1000))

    def task():
        number = next(numbers) if is_plain else dice.randrange(6)
        sets = ["x: number", "ok: boolean", 'kind: ["a", "b", "c"]', ""][number % 4]
        return f'task "T{number}" {{ sets: {{ {sets} }} }}'

    def condition():
        tests = [
            "x <= 5",
            "x > 2 and x < 8",
            "ok",
            "not ok",
            'kind == "a"',
            'kind in ["b", "c"] or ok',
            "vip",
        ]
        return dice.choice(tests)

    def body(depth):
        first = [task()] if is_plain else []
        return "{\n" + "\n".join(first + [step(depth - 1) for _ in range(dice.randint(0, 2))]) + "\n}"

    def step(depth):
        match dice.choice(["task", "rule", "rule", "person", "parallel", "loop"]) if depth > 0 else "task":
            case "rule":
                return f"choose {{\nwhen {condition()} {body(depth)}\notherwise {body(depth)}\n}}"
            case "person":
                return f"choose {{\nbranch {body(depth)}\nbranch {body(depth)}\n}}"
            case "parallel":
                return f"parallel {{\nbranch {body(depth)}\nbranch {body(depth)}\n}}"
            case "loop":
                flag = f"again{next(numbers)}"
                inside = f'task "Try {flag}" {{ sets: {{ {flag}: boolean }} }}\n{step(depth - 1)}'
                return f"loop {{\n{inside}\n}}\nagain when {flag} {body(depth)}"
            case _:
                return task()

    first = 'task "Open" { sets: { x: number, ok: boolean, kind: ["a", "b", "c"] } }'
    steps = "\n".join(step(3) for _ in range(2))
    return f"process random {{\ninputs: {{ vip: boolean }}\n{first}\n{steps}\n}}\n"
