"""Lowers the body of `process NAME { }`."""

from collections.abc import Sequence

from ...runtimes.models.written.options import Branch, Choose, Loop, Parallel, Step, Task, WrittenProcess
from ..diagnostics import Code, error
from ..syntax import tree
from .conditions import lower_constant
from .options import OptionLowering
from .written import WrittenLowering

_ASK = "otherwise ask"
_AFTER_LOOP = {"again": ("again { }", "again when ... { }"), "done": ("done when ...",), "otherwise": (_ASK,)}
STEPS = {
    "task": ("task ...", "task ... { }"),
    "choose": ("choose { }", "choose by ... { }"),
    "parallel": ("parallel { }",),
    "loop": ("loop { }",),
    **_AFTER_LOOP,
}
BRANCHES = {
    "choose": {"when": ("when ... { }",), "branch": ("branch { }",), "otherwise": ("otherwise { }", _ASK)},
    "parallel": {"branch": ("branch { }",)},
}


def lower_process_body(block: tree.Block, options: OptionLowering) -> WrittenProcess:
    lowering, inputs = _ProcessLowering(options, in_process=True), {}
    with lowering.failures:
        if node := lowering.entries(block.body, "process", ("inputs",)).get("inputs"):
            inputs = lowering.declarations(node, "inputs")
    steps = lowering.steps(block.body.clauses, "process", "steps")
    lowering.failures.raise_any()
    if not steps:
        hint = 'add steps such as `task "Register"`, or write `from` a log or a file'
        raise error(
            Code.WRONG_SOURCE, block.name.span, f"`{block.name.value}` has no source and no steps", hint
        )
    return WrittenProcess(inputs=inputs, steps=steps)


class _ProcessLowering(WrittenLowering):
    def steps(self, clauses: Sequence[tree.Clause], owner: str, path: str) -> tuple[Step, ...]:
        groups: list[list[tree.Clause]] = []
        for clause in clauses:
            if clause.word.value in _AFTER_LOOP and groups and groups[-1][0].word.value == "loop":
                groups[-1].append(clause)
            else:
                groups.append([clause])
        steps: list[Step] = []
        for number, (clause, *following) in enumerate(groups):
            with self.failures:
                if (word := clause.word.value) in _AFTER_LOOP:
                    where = "in a `choose`, or " * (word == "otherwise")
                    raise error(
                        Code.SYNTAX, clause.word.span, f"`{word}` belongs {where}right after a `loop`"
                    )
                self.expect(clause, owner, STEPS)
                self.spans[f"{path}.{number}"] = clause.head
                steps.append(self._step(clause, following, f"{path}.{number}"))
        return tuple(steps)

    def _step(self, clause: tree.Clause, following: list[tree.Clause], path: str) -> Step:
        match clause.word.value:
            case "task":
                return self._task(clause, path)
            case "loop":
                return self._loop(clause, following, path)
            case "parallel":
                return Parallel(parallel=self._branches(clause, path))
            case _:
                asks = self._asks(self._inside(clause))
                if clause.value:
                    self.spans[f"{path}.by"] = clause.value.span
                by = self.feed(clause.value) if clause.value else None
                return Choose(choose=self._branches(clause, path), by=by, asks=asks)

    def _inside(self, clause: tree.Clause) -> tuple[tree.Clause, ...]:
        assert clause.body
        self.entries(clause.body, clause.word.value, ())
        return clause.body.clauses

    def _task(self, clause: tree.Clause, path: str) -> Task:
        assert clause.value
        if not isinstance(clause.value, tree.Text) or not clause.value.value.strip():
            message = f"expected the task's name in quotes, but found {tree.describe(clause.value)}"
            raise error(Code.WRONG_VALUE, clause.value.span, message)
        body = clause.body or tree.Map(clause.span, ())
        for each in body.clauses:
            self.expect(each, "task", {})
        sets = self.entries(body, "task", ("sets",)).get("sets")
        return Task(task=clause.value.value, sets=self.declarations(sets, f"{path}.sets") if sets else {})

    def _branches(self, clause: tree.Clause, path: str) -> tuple[Branch, ...]:
        owner = clause.word.value
        written = [each for each in self._inside(clause) if each.shape != _ASK or owner != "choose"]
        branches: list[Branch] = []
        for number, each in enumerate(written):
            with self.failures:
                self.expect(each, owner, BRANCHES[owner])
                branches.append(self._branch(each, f"{path}.{owner}.{number}", by_table=bool(clause.value)))
        if len(written) < 2:
            hint = "an empty one, such as `otherwise { }`, skips the others" if owner == "choose" else None
            raise error(Code.WRONG_VALUE, clause.word.span, f"`{owner}` needs at least two branches", hint)
        return tuple(branches)

    def _branch(self, clause: tree.Clause, path: str, *, by_table: bool = False) -> Branch:
        self.spans[path] = clause.head
        steps = self.steps(self._inside(clause), clause.word.value, f"{path}.steps")
        if clause.value is None:
            return Branch(steps=steps, otherwise=clause.word.value == "otherwise")
        if not by_table:
            return Branch(steps=steps, when=self.condition(clause.value, path))
        values = clause.value.items if isinstance(clause.value, tree.List) else (clause.value,)
        return Branch(steps=steps, values=tuple(map(lower_constant, values)))

    def _loop(self, clause: tree.Clause, following: list[tree.Clause], path: str) -> Loop:
        body = self.steps(self._inside(clause), "loop", f"{path}.loop")
        for each in following:
            self.expect(each, "loop", _AFTER_LOOP)
        again, done = ([each for each in following if each.word.value == word] for word in ("again", "done"))
        if not again:
            hint = "follow it with `again when CONDITION { }`, or `again { }` to let a person decide"
            raise error(Code.SYNTAX, clause.word.span, "this `loop` has no `again`", hint)
        if done[1:]:
            raise error(Code.DUPLICATE, done[1].word.span, "a loop has just one `done when`")
        self.spans[f"{path}.done"] = (done[0] if done else clause).head
        return Loop(
            loop=body,
            again=tuple(self._branch(each, f"{path}.again.{n}") for n, each in enumerate(again)),
            done=self.condition(done[0].value, f"{path}.done") if done and done[0].value else None,
            asks=self._asks(following),
        )

    def _asks(self, clauses: Sequence[tree.Clause]) -> bool:
        rest = [each for each in clauses if each.word.value == "otherwise"]
        if rest[1:]:
            raise error(Code.DUPLICATE, rest[1].word.span, "a choice has just one `otherwise`")
        asks = any(each.shape == _ASK for each in rest)
        free = [each for each in clauses if each.shape in ("branch { }", "again { }")]
        if free and len(free) < len(clauses) and not asks:
            hint = f"give it a condition, or add `{_ASK}` to let a person decide where no rule does"
            raise error(Code.CONFLICT, free[0].word.span, "this branch has no rule, but others have", hint)
        return asks
