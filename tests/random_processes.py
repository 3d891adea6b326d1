"""Seeded random written processes, and a plain interpreter of them that shares no code with Caseloom."""

import operator
from itertools import count

from caseloom.runtimes.models.bookkeeping import Bookkeeping
from caseloom.runtimes.models.running import RunningCase

DOMAINS = {"a": [0, 1, 2, 3], "flag": [True, False], "kind": ["x", "y", "z"]}
_DECLARED = {"a": "number", "flag": "boolean", "kind": '["x", "y", "z"]'}
_TESTS = [
    ("a < 2", "a", lambda value: value < 2),
    ("1 >= a", "a", lambda value: value <= 1),
    ("a != 3 and a > 0", "a", lambda value: value in (1, 2)),
    ("flag", "flag", bool),
    ("not flag", "flag", operator.not_),
    ('kind == "x"', "kind", lambda value: value == "x"),
    ('kind not in ["x", "y"]', "kind", lambda value: value == "z"),
]


def random_steps(dice, depth=3, numbers=None):
    """Just before each choice a task sets what it reads, so that `check` has nothing to find."""
    numbers, steps = numbers or count(), []
    for _ in range(dice.randint(0 if depth < 3 else 1, 2)):
        kind = dice.choice(["task", "choose", "parallel", "loop"]) if depth else "task"
        test, name = dice.choice(_TESTS), f"T{next(numbers)}"
        if kind == "task":
            steps.append(("task", name, None))
            continue
        first, second = (random_steps(dice, depth - 1, numbers) for _ in range(2))
        setter = [("task", name, test[1])]
        steps += setter * (kind == "choose")
        steps.append((kind, test, first + setter * (kind == "loop"), second))
    return steps


def spelled(steps):
    lines = []
    for kind, what, *parts in steps:
        if kind == "task":
            sets = f" {{ sets: {{ {parts[0]}: {_DECLARED[parts[0]]} }} }}" if parts[0] else ""
            lines.append(f'task "{what}"{sets}')
            continue
        first, second = (f"{{ {spelled(part)} }}" for part in parts)
        lines.append(
            {
                "choose": f"choose {{ when {what[0]} {first} otherwise {second} }}",
                "loop": f"loop {first} again when {what[0]} {second}",
                "parallel": f"parallel {{ branch {first} branch {second} }}",
            }[kind]
        )
    return "\n".join(lines)


def interpreted(steps, values):
    """Yields the open tasks, each with what it sets, and is sent the one that was done."""
    for kind, what, *parts in steps:
        if kind == "task":
            yield {what: parts[0]}
        elif kind == "choose":
            yield from interpreted(parts[not what[2](values[what[1]])], values)
        elif kind == "loop":
            yield from interpreted(parts[0], values)
            while what[2](values[what[1]]):
                yield from interpreted(parts[1] + parts[0], values)
        else:
            branches = [interpreted(part, values) for part in parts]
            waiting = [next(branch, {}) for branch in branches]
            while any(waiting):
                done = yield waiting[0] | waiting[1]
                side = int(done in waiting[1])
                waiting[side] = _sent(branches[side], done)


def _sent(branch, done):
    try:
        return branch.send(done)
    except StopIteration:
        return {}


def assert_runs_like(model, steps, dice, cases=5):
    books = Bookkeeping(model)
    for _ in range(cases):
        case, values = RunningCase(books), {}
        case.start({})
        expected = interpreted(steps, values)
        waiting = next(expected, {})
        while True:
            assert sorted(task.label for task in case.tasks) == sorted(waiting)
            if not waiting:
                break
            task = dice.choice(case.tasks)
            given = {name: dice.choice(DOMAINS[name]) for name in [waiting[task.label]] if name}
            values |= given
            case.complete(task, given)
            waiting = _sent(expected, task.label)
        assert case.is_over
